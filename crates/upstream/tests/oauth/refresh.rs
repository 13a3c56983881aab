//! Renewing a token, and all that can go wrong with it.

use mcpdeck_upstream::oauth::{Settings, Status};

use crate::daemon::{Daemon, LOGIN_NEEDED};
use crate::issuer::{Issuer, Trouble};

async fn logged_in() -> (Issuer, Daemon) {
    let issuer = Issuer::start().await;
    let daemon = Daemon::logged_in(&issuer).await;
    (issuer, daemon)
}

/// The token is due by the client's own clock.
async fn at_expiry() -> (Issuer, Daemon) {
    let issuer = Issuer::start().await;
    issuer.world().lifetime = 0;
    let daemon = Daemon::logged_in(&issuer).await;
    issuer.world().lifetime = 3600;
    issuer.world().access_tokens.clear();
    issuer.world().seen.clear();
    (issuer, daemon)
}

#[tokio::test]
async fn ten_calls_at_expiry_cause_one_refresh_and_no_refusal() {
    let (issuer, daemon) = at_expiry().await;
    assert_eq!(daemon.ten_calls().await, vec![Ok(()); 10]);
    assert_eq!((issuer.count("refresh_token"), issuer.count("/mcp")), (1, 10));
}

#[tokio::test]
async fn ten_refused_calls_cause_one_refresh() {
    let (issuer, daemon) = logged_in().await;
    for round in 1..=3 {
        issuer.world().access_tokens.clear();
        assert_eq!(daemon.ten_calls().await, vec![Ok(()); 10]);
        assert_eq!(issuer.count("refresh_token"), round);
    }
}

#[tokio::test]
async fn a_refresh_outlives_the_call_that_began_it() {
    let (issuer, daemon) = at_expiry().await;
    let gate = daemon.keychain.gate.write().await;
    tokio::select! {
        biased;
        () = daemon.keychain.began_to_save.notified() => {}
        outcome = daemon.call("read") => panic!("the token was used before it was saved: {outcome:?}"),
    }
    drop(gate);
    assert_eq!(daemon.call("read").await, Ok(()));
    assert_eq!(daemon.restarted(&issuer).call("read").await, Ok(()));
    assert_eq!(issuer.count("refresh_token"), 1);
}

#[tokio::test]
async fn a_token_that_cannot_be_saved_is_neither_used_nor_lost() {
    let (issuer, daemon) = at_expiry().await;
    *daemon.keychain.is_locked.lock() = true;
    for _ in 0..2 {
        assert!(daemon.call("read").await.unwrap_err().contains("the keychain is locked"));
    }
    assert_eq!(issuer.count("/mcp"), 0);

    *daemon.keychain.is_locked.lock() = false;
    assert_eq!(daemon.call("read").await, Ok(()));
    assert_eq!(issuer.count("refresh_token"), 1);
    assert!(daemon.stored().contains(issuer.world().refresh_tokens.keys().next().unwrap()));
}

#[tokio::test]
async fn an_issuer_that_is_down_is_asked_once_and_deletes_nothing() {
    let (issuer, daemon) = at_expiry().await;
    let stored = daemon.stored();
    issuer.world().token_trouble = Some(Trouble::Down);
    for outcome in daemon.ten_calls().await {
        assert!(outcome.unwrap_err().contains("HTTP 503"));
    }
    assert_eq!(issuer.count("refresh_token"), 1);
    assert_eq!((daemon.stored(), daemon.authorizer.status()), (stored, Status::LoggedIn));

    issuer.world().token_trouble = None;
    assert_eq!(daemon.call("read").await, Ok(()));
}

#[tokio::test]
async fn a_token_with_time_left_is_used_while_the_issuer_is_down() {
    let (issuer, daemon) = logged_in().await;
    let mut record: serde_json::Value = serde_json::from_str(&daemon.stored()).unwrap();
    record["access"]["renew_at"] = 0.into();
    *daemon.keychain.text.lock() = Some(record.to_string());
    issuer.world().token_trouble = Some(Trouble::Down);

    let daemon = daemon.restarted(&issuer);
    for _ in 0..2 {
        assert_eq!(daemon.ten_calls().await, vec![Ok(()); 10]);
    }
    assert_eq!(issuer.count("refresh_token"), 1);
}

#[tokio::test]
async fn a_bad_answer_deletes_nothing_and_no_credential_follows_a_redirect() {
    let ((issuer, daemon), elsewhere) = (at_expiry().await, Issuer::start().await);
    let stored = daemon.stored();
    for (trouble, words) in [
        (Trouble::RedirectsTo(format!("{}/token", elsewhere.url)), "HTTP 307"),
        (Trouble::Floods, "larger than"),
        (Trouble::Refuses("slow_down"), "slow_down"),
        (Trouble::Refuses("s3cret-in-the-code"), "unknown_error"),
    ] {
        issuer.world().token_trouble = Some(trouble);
        let error = daemon.call("read").await.unwrap_err();
        assert!(error.contains(words), "{error}");
    }
    assert_eq!(daemon.stored(), stored);
    assert!(elsewhere.world().seen.is_empty());
}

#[tokio::test]
async fn a_dead_refresh_token_calls_for_a_login_with_the_same_registration() {
    let (issuer, daemon) = at_expiry().await;
    issuer.world().refresh_tokens.clear();
    assert_eq!(daemon.ten_calls().await, vec![Err(LOGIN_NEEDED.to_owned()); 10]);
    assert_eq!((issuer.count("refresh_token"), daemon.authorizer.status()), (1, Status::LoginNeeded));
    assert!(!daemon.stored().contains("s3cret-refresh"));
    assert!(daemon.stored().contains("s3cret-client"));

    daemon.log_in().await;
    assert_eq!(daemon.call("read").await, Ok(()));
}

#[tokio::test]
async fn a_registration_that_the_issuer_forgot_is_made_anew() {
    let (issuer, daemon) = at_expiry().await;
    issuer.world().token_trouble = Some(Trouble::Refuses("invalid_client"));
    assert_eq!(daemon.call("read").await.unwrap_err(), LOGIN_NEEDED);
    issuer.world().token_trouble = None;
    daemon.log_in().await;
    assert_eq!(issuer.count("/register"), 1);
}

#[tokio::test]
async fn the_loser_of_a_race_takes_the_winners_token() {
    let (issuer, loser) = logged_in().await;
    let winner = loser.restarted(&issuer);
    issuer.world().access_tokens.clear();
    assert_eq!(winner.call("read").await, Ok(()));
    let stored = winner.stored();

    assert_eq!(loser.call("read").await, Ok(()));
    assert_eq!((issuer.count("refresh_token"), loser.stored()), (2, stored));
}

#[tokio::test]
async fn a_locked_vault_is_not_an_empty_one_and_an_open_one_is_read_once() {
    let (issuer, daemon) = logged_in().await;
    let daemon = daemon.restarted(&issuer);
    *daemon.keychain.is_locked.lock() = true;
    assert!(daemon.call("read").await.unwrap_err().contains("the keychain is locked"));

    (*daemon.keychain.is_locked.lock(), *daemon.keychain.uses.lock()) = (false, 0);
    assert_eq!(daemon.ten_calls().await, vec![Ok(()); 10]);
    assert_eq!(*daemon.keychain.uses.lock(), 1);
}

#[tokio::test]
async fn a_stored_token_goes_to_no_other_address() {
    let ((issuer, daemon), other) = (logged_in().await, Issuer::start().await);
    other.world().access_tokens = issuer.world().access_tokens.clone();
    let daemon = Daemon::with_keychain(&other, Settings::default(), daemon.keychain);
    assert_eq!(daemon.call("read").await.unwrap_err(), LOGIN_NEEDED);
}

#[tokio::test]
async fn each_token_and_secret_is_told_for_redaction() {
    let (issuer, daemon) = at_expiry().await;
    daemon.call("read").await.unwrap();
    let restarted = daemon.restarted(&issuer);
    restarted.call("read").await.unwrap();
    let world = issuer.world();
    for daemon in [daemon, restarted] {
        let told = daemon.heard.secrets.lock();
        assert!(
            world.access_tokens.keys().chain(world.refresh_tokens.keys()).all(|token| told.contains(token))
        );
        assert!(told.iter().any(|secret| secret.starts_with("s3cret-client")));
    }
}
