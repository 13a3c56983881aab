//! One listener that is an issuer, an identity provider (under `/idp`) and the MCP server that they protect.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE, LOCATION, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::net::TcpListener;
use url::{Url, form_urlencoded};

/// Each code and token starts with this.
pub const SECRET: &str = "s3cret";

type Fields = HashMap<String, String>;

pub struct Issuer {
    pub url: String,
    world: Arc<Mutex<World>>,
}

#[derive(Default)]
pub struct World {
    url: String,
    pub is_public: bool,
    /// Laid over the issuer's metadata.
    pub metadata: Value,
    /// The issuer that the server names, if not this one.
    pub moved_to: Option<String>,
    pub lifetime: u64,
    pub token_trouble: Option<Trouble>,
    /// The path of each request, and the grant type of each token request.
    pub seen: Vec<String>,
    /// The scopes of each live token.
    pub access_tokens: HashMap<String, String>,
    pub refresh_tokens: HashMap<String, String>,
    pub id_tokens: Vec<String>,
    codes: HashMap<String, Fields>,
}

#[derive(Clone)]
pub enum Trouble {
    Down,
    /// The refusal repeats the whole request.
    Refuses(&'static str),
    RedirectsTo(String),
    Floods,
}

impl Issuer {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let world = Arc::new(Mutex::new(World { url: url.clone(), lifetime: 3600, ..World::default() }));
        let serve = |State(world): State<Arc<Mutex<World>>>, uri: Uri, headers: HeaderMap, body: String| async move {
            world.lock().serve(&uri, &headers, &body)
        };
        let router = Router::new().fallback(serve).with_state(Arc::clone(&world));
        tokio::spawn(axum::serve(listener, router).into_future());
        Self { url, world }
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock()
    }

    pub fn count(&self, path_or_grant: &str) -> usize {
        self.world().seen.iter().filter(|seen| *seen == path_or_grant).count()
    }
}

impl World {
    fn serve(&mut self, uri: &Uri, headers: &HeaderMap, body: &str) -> Response {
        self.seen.push(uri.path().to_owned());
        let (url, form) = (self.url.clone(), fields(body));
        match uri.path() {
            "/mcp" => self.answer_call(headers, body),
            "/.well-known/oauth-protected-resource/mcp" => ok(json!({
                "resource": self.resource(),
                "authorization_servers": [self.moved_to.as_ref().unwrap_or(&url)],
            })),
            "/.well-known/oauth-authorization-server" => ok(self.metadata(&url)),
            "/idp/.well-known/openid-configuration" => ok(self.metadata(&format!("{url}/idp"))),
            "/register" => ok(json!({
                "client_id": format!("client-{}", self.seen.len()),
                "client_secret": self.new_secret("client"),
                "redirect_uris": [],
            })),
            "/authorize" => self.approve(&url, uri),
            "/idp/authorize" => self.approve(&format!("{url}/idp"), uri),
            "/token" | "/idp/token" => self.answer_token_request(uri.path() == "/idp/token", &form, body),
            "/revoke" | "/idp/revoke" => {
                self.access_tokens.remove(&form["token"]);
                self.refresh_tokens.remove(&form["token"]);
                StatusCode::OK.into_response()
            }
            _ => StatusCode::NOT_FOUND.into_response(),
        }
    }

    fn resource(&self) -> String {
        format!("{}/mcp", self.url)
    }

    /// Each method needs the scope of its own name, but for those of the protocol, which need `read`.
    fn answer_call(&self, headers: &HeaderMap, body: &str) -> Response {
        let call: Value = serde_json::from_str(body).unwrap_or_default();
        let needed = call["method"].as_str().filter(|method| *method == "write").unwrap_or("read");
        let token = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
        let (status, error) = match token.and_then(|token| self.access_tokens.get(token)) {
            None if !self.is_public => (StatusCode::UNAUTHORIZED, "invalid_token"),
            Some(scopes) if !scopes.contains(needed) => (StatusCode::FORBIDDEN, "insufficient_scope"),
            _ => return ok(json!({ "jsonrpc": "2.0", "id": call["id"], "result": {} })),
        };
        let metadata = format!("{}/.well-known/oauth-protected-resource/mcp", self.url);
        let challenge =
            format!(r#"Bearer error="{error}", scope="{needed}", resource_metadata="{metadata}""#);
        (status, [(WWW_AUTHENTICATE, challenge)]).into_response()
    }

    fn metadata(&self, issuer: &str) -> Value {
        let mut metadata = json!({
            "issuer": issuer,
            "authorization_endpoint": format!("{issuer}/authorize"),
            "token_endpoint": format!("{issuer}/token"),
            "registration_endpoint": format!("{issuer}/register"),
            "revocation_endpoint": format!("{issuer}/revoke"),
            "code_challenge_methods_supported": ["S256"],
            "authorization_response_iss_parameter_supported": true,
        });
        for (key, value) in self.metadata.as_object().into_iter().flatten() {
            metadata[key] = value.clone();
        }
        metadata
    }

    fn approve(&mut self, issuer: &str, uri: &Uri) -> Response {
        let (query, code) = (fields(uri.query().unwrap()), self.new_secret("code"));
        let answer = [("code", code.as_str()), ("state", &query["state"]), ("iss", issuer)];
        let back = Url::parse_with_params(&query["redirect_uri"], answer).unwrap();
        self.codes.insert(code, query);
        (StatusCode::FOUND, [(LOCATION, back.to_string())]).into_response()
    }

    fn answer_token_request(&mut self, is_provider: bool, form: &Fields, body: &str) -> Response {
        let grant = form["grant_type"].rsplit(':').next().unwrap();
        self.seen.push(grant.to_owned());
        let refuse = |code| {
            (StatusCode::BAD_REQUEST, ok(json!({ "error": code, "error_description": body }))).into_response()
        };
        let needs_resource = grant == "token-exchange" || !(is_provider || grant == "jwt-bearer");
        match self.token_trouble.clone() {
            Some(Trouble::Down) => StatusCode::SERVICE_UNAVAILABLE.into_response(),
            Some(Trouble::Refuses(code)) => refuse(code),
            Some(Trouble::RedirectsTo(url)) => {
                (StatusCode::TEMPORARY_REDIRECT, [(LOCATION, url)]).into_response()
            }
            Some(Trouble::Floods) => {
                ok(json!({ "access_token": "x".repeat(1 << 20), "token_type": "Bearer" }))
            }
            None if form.get("resource") != needs_resource.then(|| self.resource()).as_ref() => {
                refuse("invalid_target")
            }
            None => self.grant(grant, is_provider, form).map_or_else(|| refuse("invalid_grant"), ok),
        }
    }

    fn grant(&mut self, grant: &str, is_provider: bool, form: &Fields) -> Option<Value> {
        let scopes = match grant {
            "authorization_code" => {
                let asked = self.codes.remove(&form["code"])?;
                let proof = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&form["code_verifier"]));
                (proof == asked["code_challenge"]).then(|| asked["scope"].clone())?
            }
            "refresh_token" => self.refresh_tokens.remove(&form["refresh_token"])?,
            "client_credentials" => form["scope"].clone(),
            "token-exchange" => {
                return self.id_tokens.contains(&form["subject_token"]).then(|| self.id_jag(form));
            }
            _ => {
                let claims = BASE64_URL_SAFE_NO_PAD.decode(form["assertion"].split('.').nth(1)?).ok()?;
                serde_json::from_slice::<Value>(&claims).ok()?["scope"].as_str()?.to_owned()
            }
        };
        let [access, refresh, id] = ["access", "refresh", "id"].map(|kind| self.new_secret(kind));
        let mut tokens =
            json!({ "access_token": access, "token_type": "Bearer", "expires_in": self.lifetime });
        if matches!(grant, "authorization_code" | "refresh_token") {
            tokens["refresh_token"] = refresh.as_str().into();
            self.refresh_tokens.insert(refresh, scopes.clone());
        }
        if is_provider {
            tokens["id_token"] = id.as_str().into();
            self.id_tokens.push(id);
        } else {
            self.access_tokens.insert(access, scopes);
        }
        Some(tokens)
    }

    fn id_jag(&self, form: &Fields) -> Value {
        let header = json!({ "alg": "ES256", "typ": "oauth-id-jag+jwt" });
        let claims = json!({
            "iss": format!("{}/idp", self.url), "sub": "user", "aud": form["audience"], "client_id": "deck",
            "jti": "1", "iat": 0, "exp": u32::MAX, "scope": form["scope"],
        });
        let parts =
            [header, claims, json!("signature")].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()));
        let kind = "urn:ietf:params:oauth:token-type:id-jag";
        json!({ "access_token": parts.join("."), "issued_token_type": kind, "token_type": "N_A" })
    }

    fn new_secret(&self, kind: &str) -> String {
        format!("{SECRET}-{kind}-{}.", self.seen.len())
    }
}

pub fn fields(text: &str) -> Fields {
    form_urlencoded::parse(text.as_bytes()).into_owned().collect()
}

fn ok(value: Value) -> Response {
    ([(CONTENT_TYPE, "application/json")], value.to_string()).into_response()
}
