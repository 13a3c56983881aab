use tauri_build::{AppManifest, Attributes};

fn main() {
    // Tauri notices a changed file in the embedded folder, but not a new one.
    if !tauri_build::is_dev() {
        println!("cargo::rerun-if-changed=../ui/dist");
    }
    let manifest = AppManifest::new().commands(&[
        "request",
        "open_stream",
        "cancel_stream",
        "start_daemon",
        "open_log",
        "starts_at_login",
        "set_start_at_login",
        "open_link",
        "mount_app",
        "unmount_app",
        "export_metrics",
        "export_audit",
    ]);
    if let Err(error) = tauri_build::try_build(Attributes::new().app_manifest(manifest)) {
        panic!("{error:#}");
    }
}
