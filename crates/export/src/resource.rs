//! The attributes that tell machines apart.

use std::env::consts::{ARCH, OS};
use std::path::Path;

use indexmap::IndexMap;
use opentelemetry_proto::tonic::resource::v1::Resource;
use parking_lot::Mutex;

use crate::conventions::text;

const ID_BYTES: usize = 4;

pub(crate) fn describe(id_file: &Path, of_user: IndexMap<String, String>) -> Resource {
    let own_name = || hostname::get().unwrap_or_default().to_string_lossy().into_owned();
    let host = of_user.get("host.name").cloned().unwrap_or_else(own_name);
    let os = if OS == "macos" { "darwin" } else { OS };
    let arch = match ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        other => other,
    };
    let own = [
        ("service.name", "mcpdeck"),
        ("service.version", env!("CARGO_PKG_VERSION")),
        // Prometheus's `instance`: readable, the same after a restart, and apart for two laptops of one name.
        ("service.instance.id", &format!("{host}-{}", lasting_id(id_file))),
        ("host.name", &host),
        ("host.arch", arch),
        ("os.type", os),
    ];
    let mut all: IndexMap<_, _> =
        own.into_iter().map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
    all.extend(of_user);
    Resource { attributes: all.iter().map(|(key, value)| text(key, value)).collect(), ..Resource::default() }
}

fn lasting_id(file: &Path) -> String {
    static MAKING: Mutex<()> = Mutex::new(());
    let _turn = MAKING.lock();
    let stored = std::fs::read_to_string(file).unwrap_or_default();
    if hex::decode(stored.trim()).is_ok_and(|id| id.len() == ID_BYTES) {
        return stored.trim().to_owned();
    }
    let id = hex::encode(crate::random::<ID_BYTES>());
    if let Err(error) = mcpdeck_config::write_private(file, id.as_bytes()) {
        tracing::warn!("cannot write {}: {error}", file.display());
    }
    id
}
