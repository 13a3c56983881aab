//! Serves a server's MCP App to its frame, under a scheme of its own and with the policy that it declared.
//!
//! The frame has an opaque origin, so it shares nothing with the page, and Tauri refuses its requests.

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tauri::Url;
use tauri::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use tauri::http::{Response, StatusCode};

pub const SCHEME: &str = "mcp-app";
const ORIGIN: &str = if cfg!(windows) { "http://mcp-app.localhost" } else { "mcp-app://localhost" };
const MAX_DOMAINS: usize = 100;

/// A resource's `_meta.ui.csp`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Domains {
    connect_domains: Vec<String>,
    resource_domains: Vec<String>,
    frame_domains: Vec<String>,
    base_uri_domains: Vec<String>,
}

#[derive(Serialize)]
pub struct Mounted {
    url: String,
    policy: String,
    /// The declared domains that the policy leaves out.
    refused: Vec<String>,
}

/// The page shows one App at a time.
#[derive(Default)]
pub struct AppFrame(Mutex<Served>);

#[derive(Default)]
struct Served {
    number: u64,
    app: Option<App>,
}

struct App {
    html: String,
    policy: String,
    frame_domains: Vec<String>,
}

impl AppFrame {
    pub fn mount(&self, html: String, mut domains: Domains) -> Mounted {
        let refused = domains.remove_unfit();
        let policy = domains.policy();
        let mut served = self.0.lock();
        served.number += 1;
        served.app = Some(App { html, policy: policy.clone(), frame_domains: domains.frame_domains });
        Mounted { url: served.url(), policy, refused }
    }

    pub fn unmount(&self, url: &str) {
        let mut served = self.0.lock();
        if served.url() == url {
            served.app = None;
        }
    }

    pub fn respond(&self, path: &str) -> Response<Vec<u8>> {
        let served = self.0.lock();
        let response = match served.app.as_ref().filter(|_| path == format!("/{}", served.number)) {
            Some(app) => Response::builder()
                .header(CONTENT_TYPE, "text/html; charset=utf-8")
                .header(CONTENT_SECURITY_POLICY, &app.policy)
                .header(CACHE_CONTROL, "no-store")
                .body(app.html.clone().into_bytes()),
            None => Response::builder().status(StatusCode::NOT_FOUND).body(Vec::new()),
        };
        response.expect("the policy is plain ASCII")
    }

    /// WebKit asks about every frame's navigation, without saying whose it is.
    pub fn may_load(&self, url: &Url) -> bool {
        let served = self.0.lock();
        served.app.as_ref().is_some_and(|app| {
            url.as_str().split('#').next() == Some(&served.url())
                || url.scheme() == "about"
                || app.frame_domains.iter().any(|domain| covers(domain, url))
        })
    }
}

impl Served {
    fn url(&self) -> String {
        format!("{ORIGIN}/{}", self.number)
    }
}

impl Domains {
    fn remove_unfit(&mut self) -> Vec<String> {
        let Self { connect_domains, resource_domains, frame_domains, base_uri_domains } = self;
        let mut refused = Vec::new();
        for list in [connect_domains, resource_domains, frame_domains, base_uri_domains] {
            refused.extend(list.extract_if(.., |domain| parse(domain).is_none()));
            refused.extend(list.drain(list.len().min(MAX_DOMAINS)..));
        }
        refused
    }

    fn policy(&self) -> String {
        let or = |list: &[String], otherwise: &str| match list {
            [] => otherwise.to_owned(),
            _ => list.join(" "),
        };
        let resources: String = self.resource_domains.iter().map(|domain| format!(" {domain}")).collect();
        [
            "sandbox allow-scripts allow-forms".to_owned(),
            "default-src 'none'".to_owned(),
            format!("script-src 'unsafe-inline'{resources}"),
            format!("style-src 'unsafe-inline'{resources}"),
            format!("img-src data:{resources}"),
            format!("media-src data:{resources}"),
            format!("font-src data:{resources}"),
            format!("connect-src {}", or(&self.connect_domains, "'none'")),
            format!("frame-src {}", or(&self.frame_domains, "'none'")),
            format!("base-uri {}", or(&self.base_uri_domains, "'none'")),
            "object-src 'none'".to_owned(),
            "form-action 'none'".to_owned(),
        ]
        .join("; ")
    }
}

/// A web origin, perhaps with `*.` before its host (then `true`) or a path after it.
fn parse(domain: &str) -> Option<(Url, bool)> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~:/".contains(&byte);
    let plain = domain.replacen("://*.", "://", 1);
    let url = Url::parse(&plain).ok().filter(|url| ["http", "https", "ws", "wss"].contains(&url.scheme()))?;
    let (host, has_wildcard) = (url.host_str()?.trim_end_matches('.'), plain != domain);
    // On Windows the page and Tauri's IPC live under `.localhost`.
    let is_ours = host.ends_with(".localhost") || (has_wildcard && !host.contains('.'));
    let is_fit = plain.bytes().all(is_plain) && plain.contains("://") && !is_ours;
    is_fit.then_some((url, has_wildcard))
}

fn covers(domain: &str, url: &Url) -> bool {
    parse(domain).is_some_and(|(declared, has_wildcard)| {
        let (wanted, host) = (declared.host_str().unwrap_or_default(), url.host_str().unwrap_or_default());
        (declared.scheme(), declared.port()) == (url.scheme(), url.port())
            && if has_wildcard { host.ends_with(&format!(".{wanted}")) } else { host == wanted }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_web_origins_enter_the_policy() {
        let fit = ["https://api.example.com", "wss://*.example.com:8443", "http://localhost:3000/assets/"];
        let unfit = [
            "*",
            "https:",
            "https://*",
            "https://*.com",
            "'unsafe-eval'",
            "https://a.example; script-src *",
            "https://a.example\nhttps://b.example",
            "ipc://localhost",
            "http://IPC.localhost.",
            "http://*.localhost",
        ];
        let connect_domains = fit.iter().chain(&unfit).map(ToString::to_string).collect();
        let mounted =
            AppFrame::default().mount(String::new(), Domains { connect_domains, ..Domains::default() });
        assert_eq!(mounted.refused, unfit);
        assert!(mounted.policy.contains(&format!("; connect-src {}; ", fit.join(" "))));
    }

    #[test]
    fn a_frame_loads_only_the_mounted_app_and_what_it_declared() {
        let frame = AppFrame::default();
        let may_load = |url: &str| frame.may_load(&Url::parse(url).unwrap());
        let frame_domains = vec!["https://*.example.com".to_owned()];
        let Mounted { url, .. } = frame.mount(String::new(), Domains { frame_domains, ..Domains::default() });
        assert!(may_load(&url) && may_load("https://maps.example.com/a"));
        assert!(!may_load("https://notexample.com") && !may_load("http://maps.example.com"));
        frame.unmount(&url);
        assert!(!may_load(&url) && !may_load("https://maps.example.com/a"));
        assert_eq!(frame.respond("/1").status(), StatusCode::NOT_FOUND);
    }
}
