use std::sync::Barrier;
use std::thread;

use mcpdeck_notes::Store;
use serde_json::json;
use tempfile::TempDir;

use crate::host::{Era, Host, titles};

#[tokio::test]
async fn notes_outlast_the_server() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("new folder/notes.db");
    let first = Host::connect(Era::Legacy, &file).await;
    let id = first.add("Kept", "still here", &[]).await;
    first.leave().await;

    let second = Host::connect(Era::Modern, &file).await;
    assert_eq!(second.call("read_note", json!({ "id": id })).await["text"], "still here");
}

#[tokio::test]
async fn notes_of_the_first_schema_belong_to_the_local_user() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("notes.db");
    let old = rusqlite::Connection::open(&file).unwrap();
    old.execute_batch(include_str!("../../src/store/migrations/1_notes.sql")).unwrap();
    old.pragma_update(None, "user_version", 1).unwrap();
    let add_as_before = |id, title, text| {
        let sql = r#"INSERT INTO notes (id, title, text, tags) VALUES (?1, ?2, ?3, '["old"]')"#;
        old.execute(sql, [id, title, text]).unwrap();
    };
    add_as_before("note_1", "Before", "dumplings 周五吃饺子");

    let host = Host::connect(Era::Modern, &file).await;
    let note = host.call("read_note", json!({ "id": "note_1" })).await;
    assert_eq!(
        (&note["tags"], &note["revision"], &note["source"]),
        (&json!(["old"]), &json!(1), &json!("unknown"))
    );
    assert_eq!(host.search("dumplings").await, ["Before"]);
    assert_eq!(host.search("饺子").await, ["Before"]);

    // A process of the first version may still be running after an upgrade.
    add_as_before("note_2", "During", "");
    host.add("After", "", &["old"]).await;
    assert_eq!(
        titles(&host.call("list_notes", json!({ "tag": "old" })).await),
        ["After", "During", "Before"]
    );
}

#[tokio::test]
async fn two_servers_on_one_file_lose_and_double_nothing() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("notes.db");
    let (left, right) = (Host::connect(Era::Legacy, &file).await, Host::connect(Era::Modern, &file).await);

    for round in 0..15 {
        let (both, own) = (format!("both {round}"), format!("own {round}"));
        let (left_id, right_id, _, _) = tokio::join!(
            left.add(&both, "", &[]),
            right.add(&both, "", &[]),
            left.add(&own, "left", &[]),
            right.add(&own, "right", &[]),
        );
        assert_eq!(left_id, right_id);
    }
    assert_eq!(titles(&left.call("list_notes", json!({ "limit": 50 })).await).len(), 45);
}

#[test]
fn servers_that_start_together_all_open_a_new_file() {
    const SERVERS: usize = 8;
    let folder = TempDir::new().unwrap();
    let start = Barrier::new(SERVERS);
    thread::scope(|scope| {
        for _ in 0..SERVERS {
            scope.spawn(|| {
                start.wait();
                assert_eq!(
                    Store::open(&folder.path().join("notes.db")).err().map(|error| error.to_string()),
                    None
                );
            });
        }
    });
}

#[test]
fn a_file_from_a_newer_version_is_refused() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("notes.db");
    rusqlite::Connection::open(&file).unwrap().pragma_update(None, "user_version", 1000).unwrap();
    assert!(Store::open(&file).err().unwrap().to_string().contains("upgrade mcpdeck"));
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_read_the_notes() {
    use std::os::unix::fs::PermissionsExt;

    let folder = TempDir::new().unwrap();
    let _store = Store::open(&folder.path().join("notes.db")).unwrap();
    for name in ["notes.db", "notes.db-wal"] {
        assert_eq!(
            folder.path().join(name).metadata().unwrap().permissions().mode() & 0o777,
            0o600,
            "{name}"
        );
    }
}

#[tokio::test]
async fn input_that_ends_before_any_request_is_a_clean_exit() {
    let folder = TempDir::new().unwrap();
    let store = Store::open(&folder.path().join("notes.db")).unwrap();
    assert!(mcpdeck_notes::serve(store, tokio::io::empty(), tokio::io::sink()).await.is_ok());
}
