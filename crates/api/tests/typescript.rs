use std::path::Path;
use std::{env, fs};

#[test]
fn the_windows_types_are_those_of_the_api() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../ui/src/api/types.ts");
    if env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(&file, mcpdeck_api::typescript()).unwrap();
    }
    assert!(
        fs::read_to_string(&file).unwrap() == mcpdeck_api::typescript(),
        "stale; see the first line of {file:?}"
    );
}
