//! Client credentials and enterprise-managed authorization.

use mcpdeck_upstream::oauth::{Algorithm, Grant, IdentityProvider, PrivateKey, Settings, Status};

use crate::daemon::{Daemon, LOGIN_NEEDED, parameter};
use crate::issuer::{Issuer, SECRET, Trouble};

fn settings(grant: Grant) -> Settings {
    Settings {
        grant,
        client_id: Some("deck".into()),
        client_secret: Some(SECRET.into()),
        ..Settings::default()
    }
}

fn machine() -> Settings {
    settings(Grant::ClientCredentials { key: None })
}

fn enterprise(issuer: &Issuer, id_token: Option<&str>) -> Settings {
    settings(Grant::Enterprise(IdentityProvider {
        issuer: format!("{}/idp", issuer.url),
        client_id: "deck-at-work".into(),
        client_secret: None,
        id_token: id_token.map(Into::into),
    }))
}

#[tokio::test]
async fn client_credentials_need_neither_user_nor_vault() {
    let issuer = Issuer::start().await;
    let daemon = Daemon::new(&issuer, machine());
    assert_eq!(daemon.ten_calls().await, vec![Ok(()); 10]);
    assert_eq!(issuer.count("client_credentials"), 1);
    assert_eq!((daemon.call("write").await, daemon.call("read").await), (Ok(()), Ok(())));
    assert_eq!(issuer.count("client_credentials"), 2);
    assert_eq!((*daemon.keychain.uses.lock(), daemon.authorizer.status()), (0, Status::Automatic));
}

#[tokio::test]
async fn a_refused_scope_is_not_asked_for_again() {
    let issuer = Issuer::start().await;
    let daemon = Daemon::new(&issuer, machine());
    daemon.call("read").await.unwrap();
    issuer.world().token_trouble = Some(Trouble::Refuses("invalid_scope"));
    assert!(daemon.call("write").await.unwrap_err().contains("invalid_scope"));

    issuer.world().token_trouble = None;
    issuer.world().access_tokens.clear();
    daemon.call("read").await.unwrap();
    assert_eq!(issuer.world().access_tokens.values().collect::<Vec<_>>(), ["read"]);
}

#[tokio::test]
async fn a_login_with_client_credentials_tries_them() {
    let issuer = Issuer::start().await;
    let daemon = Daemon::new(&issuer, machine());
    issuer.world().token_trouble = Some(Trouble::Refuses("invalid_client"));
    let login = daemon.authorizer.begin_login().await.unwrap();
    assert_eq!(login.url, None);
    let error = format!("{:?}", login.finish().await.unwrap_err());
    assert!(error.contains("invalid_client") && !error.contains(SECRET), "{error}");
}

#[tokio::test]
async fn a_secret_goes_only_to_the_issuer_in_the_settings() {
    let issuer = Issuer::start().await;
    let daemon =
        Daemon::new(&issuer, Settings { issuer: Some("https://issuer.example".into()), ..machine() });
    assert!(daemon.call("read").await.unwrap_err().contains("belongs to https://issuer.example"));
    assert_eq!(issuer.count("/token"), 0);
}

#[tokio::test]
async fn a_bad_key_is_reported_and_never_shown() {
    let key = Some(PrivateKey { pem: SECRET.into(), algorithm: Algorithm::Es256 });
    let settings = settings(Grant::ClientCredentials { key });
    assert!(!format!("{settings:?}").contains(SECRET));
    let daemon = Daemon::new(&Issuer::start().await, settings);
    assert!(daemon.call("read").await.unwrap_err().contains("signing key"));
}

#[tokio::test]
async fn one_sign_in_at_the_identity_provider_lasts_as_long_as_its_refresh_token() {
    let issuer = Issuer::start().await;
    let first = Daemon::new(&issuer, enterprise(&issuer, None));
    assert_eq!(first.call("read").await.unwrap_err(), LOGIN_NEEDED);
    let page = first.log_in().await;
    assert_eq!((page.path(), parameter(&page, "scope").as_str()), ("/idp/authorize", "openid"));

    let daemon = Daemon::with_keychain(&issuer, enterprise(&issuer, None), first.keychain);
    assert_eq!(daemon.call("write").await, Ok(()));
    issuer.world().access_tokens.clear();
    issuer.world().id_tokens.clear();
    assert_eq!((daemon.ten_calls().await, issuer.count("refresh_token")), (vec![Ok(()); 10], 1));

    issuer.world().access_tokens.clear();
    issuer.world().id_tokens.clear();
    issuer.world().refresh_tokens.clear();
    assert_eq!(daemon.call("read").await.unwrap_err(), LOGIN_NEEDED);
    assert_eq!(daemon.authorizer.status(), Status::LoginNeeded);
}

#[tokio::test]
async fn an_id_token_from_the_settings_needs_no_browser() {
    let issuer = Issuer::start().await;
    let daemon = Daemon::new(&issuer, enterprise(&issuer, Some(SECRET)));
    assert!(daemon.call("read").await.unwrap_err().contains("refused the ID token"));
    issuer.world().id_tokens.push(SECRET.to_owned());
    assert_eq!((daemon.call("read").await, *daemon.keychain.uses.lock()), (Ok(()), 0));
}
