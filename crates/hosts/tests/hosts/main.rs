mod editing;
mod places;
mod round_trip;
mod snippet;
mod user;
