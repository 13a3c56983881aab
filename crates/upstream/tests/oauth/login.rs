//! Logging in, asking for more rights, and logging out.

use mcpdeck_upstream::oauth::{Error, Settings, Status, client_metadata_document};
use serde_json::json;
use tokio::net::TcpListener;

use crate::daemon::{Daemon, LOGIN_NEEDED, browse, callback_of, parameter};
use crate::issuer::Issuer;

async fn logged_out() -> (Issuer, Daemon) {
    let issuer = Issuer::start().await;
    let daemon = Daemon::new(&issuer, Settings::default());
    (issuer, daemon)
}

async fn refusal_to_begin(daemon: &Daemon) -> String {
    daemon.authorizer.begin_login().await.err().expect("the login began").to_string()
}

#[tokio::test]
async fn a_public_server_never_touches_the_vault() {
    let (issuer, daemon) = logged_out().await;
    issuer.world().is_public = true;
    assert_eq!(daemon.call("read").await, Ok(()));
    assert_eq!((*daemon.keychain.uses.lock(), daemon.authorizer.status()), (0, Status::Unasked));
}

#[tokio::test]
async fn calls_fail_without_traffic_until_the_login() {
    let (issuer, daemon) = logged_out().await;
    for _ in 0..3 {
        assert_eq!(daemon.call("read").await.unwrap_err(), LOGIN_NEEDED);
    }
    assert_eq!(issuer.world().seen, ["/mcp"]);
    assert_eq!(daemon.authorizer.status(), Status::LoginNeeded);

    daemon.log_in().await;
    assert_eq!(daemon.call("read").await, Ok(()));
    assert_eq!((daemon.authorizer.status(), *daemon.heard.status_changes.lock()), (Status::LoggedIn, 2));
    assert_eq!(*daemon.heard.old_issuers.lock(), [issuer.url]);
}

#[tokio::test]
async fn a_refusal_can_be_forgotten() {
    let (issuer, daemon) = logged_out().await;
    assert_eq!(daemon.call("read").await.unwrap_err(), LOGIN_NEEDED);
    issuer.world().is_public = true;
    daemon.authorizer.forget_refusal();
    assert_eq!(daemon.call("read").await, Ok(()));
}

#[tokio::test]
async fn wider_scopes_are_remembered_and_block_no_other_call() {
    let issuer = Issuer::start().await;
    let daemon = Daemon::logged_in(&issuer).await;
    let error = daemon.call("write").await.unwrap_err();
    assert!(error.ends_with("more rights (write); run `mcpdeck login docs`"), "{error}");
    assert_eq!((daemon.call("read").await, daemon.authorizer.status()), (Ok(()), Status::ScopesNeeded));

    assert_eq!(parameter(&daemon.restarted(&issuer).log_in().await, "scope"), "read write");
    assert_eq!(parameter(&daemon.log_in().await, "scope"), "read write");
    assert_eq!((daemon.call("write").await, daemon.authorizer.status()), (Ok(()), Status::LoggedIn));
}

#[tokio::test]
async fn logout_revokes_and_forgets() {
    let issuer = Issuer::start().await;
    let daemon = Daemon::logged_in(&issuer).await.restarted(&issuer);
    daemon.authorizer.logout().await.unwrap();
    assert!(issuer.world().access_tokens.is_empty());
    assert!(issuer.world().refresh_tokens.is_empty());
    assert_eq!((daemon.stored(), daemon.call("read").await), (String::new(), Err(LOGIN_NEEDED.to_owned())));
}

#[tokio::test]
async fn logout_forgets_what_it_cannot_revoke_and_ends_a_login() {
    let (issuer, daemon) = logged_out().await;
    issuer.world().metadata = json!({ "revocation_endpoint": format!("{}/missing", issuer.url) });
    daemon.log_in().await;
    let login = daemon.authorizer.begin_login().await.unwrap();
    assert_eq!(daemon.authorizer.logout().await, Ok(()));
    assert_eq!(login.finish().await, Err(Error::Cancelled));
    assert_eq!((issuer.count("/missing"), daemon.stored()), (2, String::new()));
}

#[tokio::test]
async fn logout_says_so_if_the_vault_keeps_the_tokens() {
    let daemon = Daemon::logged_in(&Issuer::start().await).await;
    *daemon.keychain.is_locked.lock() = true;
    assert!(matches!(daemon.authorizer.logout().await, Err(Error::Vault(_))));
    assert_eq!(daemon.authorizer.status(), Status::LoginNeeded);
}

#[tokio::test]
async fn a_busy_port_is_one_clear_error_but_our_own_login_gives_way() {
    let (issuer, holder) = (Issuer::start().await, TcpListener::bind("127.0.0.1:0").await.unwrap());
    let port = holder.local_addr().unwrap().port();
    let daemon = Daemon::new(&issuer, Settings { callback_port: Some(port), ..Settings::default() });
    let error = refusal_to_begin(&daemon).await;
    assert!(error.contains(&format!("port {port}")) && error.contains("`callback_port`"), "{error}");
    assert_eq!(issuer.count("/register"), 0);

    drop(holder);
    let abandoned = daemon.authorizer.begin_login().await.unwrap();
    assert_eq!(
        parameter(&daemon.log_in().await, "redirect_uri"),
        format!("http://127.0.0.1:{port}/callback")
    );
    assert_eq!(abandoned.finish().await, Err(Error::Cancelled));
}

#[tokio::test]
async fn a_registration_is_kept_until_a_login_does_not_come_back() {
    let issuer = Issuer::start().await;
    let daemon = Daemon::logged_in(&issuer).await.restarted(&issuer);
    drop(daemon.authorizer.begin_login().await.unwrap());
    assert_eq!(issuer.count("/register"), 1);
    daemon.log_in().await;
    assert_eq!(issuer.count("/register"), 2);
}

#[tokio::test]
async fn an_issuer_without_registration_asks_for_a_client_id() {
    let (issuer, daemon) = logged_out().await;
    issuer.world().metadata = json!({ "registration_endpoint": null });
    assert!(refusal_to_begin(&daemon).await.ends_with("set `client_id`"));

    let daemon = Daemon::new(&issuer, Settings { client_id: Some("deck".into()), ..Settings::default() });
    assert_eq!(parameter(&daemon.log_in().await, "client_id"), "deck");
    assert!(daemon.heard.old_issuers.lock().is_empty());
}

#[tokio::test]
async fn a_metadata_document_comes_before_registration() {
    let (issuer, url) = (Issuer::start().await, "https://me.example/mcpdeck.json");
    issuer.world().metadata = json!({ "client_id_metadata_document_supported": true });
    let daemon =
        Daemon::new(&issuer, Settings { client_metadata_url: Some(url.into()), ..Settings::default() });
    assert_eq!(parameter(&daemon.log_in().await, "client_id"), url);
    assert_eq!(issuer.count("/register"), 0);

    let document = client_metadata_document(url, Some(8765)).unwrap();
    assert_eq!(document["client_id"], url);
    assert_eq!(document["redirect_uris"], json!(["http://127.0.0.1:8765/callback"]));
    for invalid in ["http://me.example/a", "https://me.example/", "https://me.example/a/../b", "text"] {
        assert!(client_metadata_document(invalid, None).is_err(), "{invalid}");
    }
}

#[tokio::test]
async fn a_client_from_the_settings_stays_with_its_issuer() {
    let (issuer, other) = (Issuer::start().await, Issuer::start().await);
    let (client_id, client_secret) = (Some("deck".into()), Some("hunter2".into()));
    let daemon = Daemon::new(&issuer, Settings { client_id, client_secret, ..Settings::default() });
    daemon.log_in().await;
    assert!(!daemon.stored().contains("hunter2"));

    issuer.world().moved_to = Some(other.url.clone());
    issuer.world().access_tokens.clear();
    assert_eq!(daemon.call("read").await.unwrap_err(), LOGIN_NEEDED);
    assert!(refusal_to_begin(&daemon).await.contains("run `mcpdeck logout docs` first"));
    assert_eq!(other.count("/token"), 0);
}

#[tokio::test]
async fn an_unsafe_issuer_is_refused_before_the_browser() {
    for (metadata, words) in [
        (json!({ "code_challenge_methods_supported": null }), "PKCE"),
        (json!({ "authorization_endpoint": "file:///login" }), "HTTPS"),
    ] {
        let (issuer, daemon) = logged_out().await;
        issuer.world().metadata = metadata;
        assert!(refusal_to_begin(&daemon).await.contains(words));
    }
}

#[tokio::test]
async fn a_wrong_state_does_not_end_the_login() {
    let (_issuer, daemon) = logged_out().await;
    let login = daemon.authorizer.begin_login().await.unwrap();
    for answer in [&[("error", "<b>"), ("state", "wrong")][..], &[("code", "<b>")]] {
        let (status, page) = browse(callback_of(&login, answer)).await;
        assert!(status == 400 && !page.contains("<b>"));
    }
    browse(login.url.clone().unwrap()).await;
    assert_eq!(login.finish().await, Ok(()));
}

#[tokio::test]
async fn a_denial_is_shown_only_if_it_is_the_issuers() {
    let (issuer, daemon) = logged_out().await;
    for (named, is_shown) in [(issuer.url.as_str(), true), ("https://other.example", false)] {
        let login = daemon.authorizer.begin_login().await.unwrap();
        let state = parameter(login.url.as_ref().unwrap(), "state");
        browse(callback_of(&login, &[("error", "access_denied"), ("state", &state), ("iss", named)])).await;
        assert_eq!(login.finish().await.unwrap_err().to_string().contains("access_denied"), is_shown);
    }
    assert_eq!(issuer.count("/token"), 0);
}

#[tokio::test]
async fn a_login_ends_at_its_deadline_and_frees_its_port() {
    let (_issuer, daemon) = logged_out().await;
    let login = daemon.authorizer.begin_login().await.unwrap();
    let port = callback_of(&login, &[]).port().unwrap();
    tokio::time::pause();
    assert_eq!(login.finish().await, Err(Error::TimedOut));
    assert!(TcpListener::bind(("127.0.0.1", port)).await.is_ok());
}
