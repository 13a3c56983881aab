mod editing;
mod places;
mod round_trip;
mod user;
