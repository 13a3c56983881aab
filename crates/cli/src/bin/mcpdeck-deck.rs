//! The bundled deck server. It is a binary of this package so that installing mcpdeck brings it.

fn main() -> std::process::ExitCode {
    mcpdeck_deck::main()
}
