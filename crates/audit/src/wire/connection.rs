//! One process, or one HTTP session, in one era.

use std::sync::Arc;
use std::time::Duration;

use mcpdeck_protocol::names::notification;
use mcpdeck_protocol::{Era, headers};
use mcpdeck_supervisor::{Launch, Log, Process, SpawnError};
use mcpdeck_upstream::client_for;
use parking_lot::Mutex;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::board::{Board, Flight, Tally};
use super::http::{self, Carries};
use super::{Ask, Consent, stdio};
use crate::exchange::{Exchange, Silence};

const QUEUED_MESSAGES: usize = 256;
const ONE_WAY_PATIENCE: Duration = Duration::from_secs(2);
/// How long a process may take over its last messages once its stdin is closed.
const FAREWELL: Duration = Duration::from_secs(1);
const PORT_RECHECK: Duration = Duration::from_millis(25);

/// Makes connections to one server.
#[derive(Clone)]
pub(crate) enum Dialer {
    Stdio { launch: Box<Launch>, log: Log },
    Http(Address),
    HttpSse(Address),
}

#[derive(Clone)]
pub(crate) struct Address {
    pub url: Url,
    headers: Vec<(String, String)>,
    client: Client,
}

pub(crate) struct Connection {
    pub capabilities: Value,
    board: Arc<Board>,
    pipe: Pipe,
}

enum Pipe {
    Stdio { process: Arc<Process>, stdin: CancellationToken },
    Http(Arc<Web>),
}

struct Web {
    /// Where requests go. HTTP+SSE gives it on its stream.
    address: Address,
    is_sse: bool,
    /// What a legacy handshake settled: the session and the version.
    settled: Mutex<Vec<(String, String)>>,
}

impl Dialer {
    pub fn http(url: &str, headers: Vec<(String, String)>) -> Result<Self, String> {
        let pairs = headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let url = mcpdeck_upstream::HttpTarget::new(url, pairs)?.url;
        let client = client_for(&url).map_err(|fault| fault.to_string())?;
        Ok(Self::Http(Address { url, headers, client }))
    }

    pub fn url(&self) -> Option<&Url> {
        match self {
            Self::Stdio { .. } => None,
            Self::Http(address) | Self::HttpSse(address) => Some(&address.url),
        }
    }

    /// Starts the program behind a local URL, and waits until it listens there.
    pub async fn start_behind(
        &self,
        launch: &Launch,
        log: &Log,
        patience: Duration,
    ) -> Result<(Process, Option<String>), SpawnError> {
        let (process, pipes) = Process::spawn(launch, log).await?;
        process.log_stdout(pipes.stdout);
        // Some servers take the end of stdin as the order to exit.
        tokio::spawn(async move {
            let _stdin = pipes.stdin;
            std::future::pending::<()>().await;
        });
        let addresses = self.url().and_then(|url| url.socket_addrs(|| None).ok()).unwrap_or_default();
        let listening = async {
            while TcpStream::connect(addresses.as_slice()).await.is_err() {
                sleep(PORT_RECHECK).await;
            }
        };
        let trouble = tokio::select! {
            listens = timeout(patience, listening) => listens.err().map(|_| "did not listen at its URL in time".to_owned()),
            exit = stdio::exit_of(&process) => Some(exit),
        };
        Ok((process, trouble))
    }

    pub async fn dial(
        &self,
        era: Era,
        capabilities: Value,
        patience: Duration,
    ) -> Result<Arc<Connection>, SpawnError> {
        let (outbox, mut queued) = mpsc::channel(QUEUED_MESSAGES);
        let board = Board::new(era, &capabilities, outbox);
        let pipe = match self {
            Self::Stdio { launch, log } => {
                let (process, pipes) = Process::spawn(launch, log).await?;
                let (process, stdin) = (Arc::new(process), CancellationToken::new());
                tokio::spawn(stdin.clone().run_until_cancelled_owned(stdio::write(pipes.stdin, queued)));
                tokio::spawn(stdio::read(pipes.stdout, Arc::clone(&board), Arc::clone(&process)));
                Pipe::Stdio { process, stdin }
            }
            Self::Http(address) | Self::HttpSse(address) => {
                let is_sse = matches!(self, Self::HttpSse(_));
                let mut web = Web { address: address.clone(), is_sse, settled: Mutex::default() };
                if is_sse {
                    match web.open_sse(&board, patience).await {
                        Some(endpoint) => web.address.url = endpoint,
                        None => board.end("opened no HTTP+SSE stream".to_owned()),
                    }
                }
                let web = Arc::new(web);
                let sender = Arc::clone(&web);
                tokio::spawn(board.closed.clone().run_until_cancelled_owned(async move {
                    while let Some(message) = queued.recv().await {
                        sender.post_one_way(&message).await;
                    }
                }));
                Pipe::Http(web)
            }
        };
        Ok(Arc::new(Connection { capabilities, board, pipe }))
    }
}

impl Connection {
    /// Legacy from the end of a handshake on.
    pub fn era(&self) -> Era {
        self.board.era()
    }

    pub fn send(&self, ask: &Ask) -> Flight {
        self.send_in(self.era(), ask)
    }

    pub fn send_initialize(&self) -> Flight {
        self.send_in(Era::Legacy, &Ask::initialize(&self.capabilities))
    }

    fn send_in(&self, era: Era, ask: &Ask) -> Flight {
        let capabilities =
            ask.capabilities.as_ref().filter(|_| era == Era::Modern).unwrap_or(&self.capabilities);
        let flight = self.board.add(ask.consent.clone(), |id| Exchange {
            is_provocation: ask.is_provocation,
            ..Exchange::new(era, capabilities.clone(), ask.message(id, era, capabilities))
        });
        let message = flight.exchange().request;
        match &self.pipe {
            Pipe::Stdio { .. } if self.board.outbox.try_send(message.clone()).is_err() => {
                flight.give_up(Silence::Untried("does not read its stdin".to_owned()));
            }
            Pipe::Stdio { .. } => {}
            Pipe::Http(web) => {
                let mirrored = if era == Era::Modern { ask.mirrored(&message) } else { Vec::new() };
                let headers = mirrored.into_iter().map(|(name, value)| (name, Some(value)));
                let request =
                    web.request(Method::POST, headers.chain(ask.headers.clone())).body(message.to_string());
                let carries = if web.is_sse { Carries::Nothing } else { Carries::ItsOwn };
                fly(request, &flight, &self.board, carries);
            }
        }
        flight
    }

    /// Ends a legacy handshake whose `initialize` was answered.
    pub async fn finish_handshake(&self, hello: &Exchange) {
        self.board.turn_legacy();
        if let Pipe::Http(web) = &self.pipe {
            let version = hello.result().and_then(|result| result["protocolVersion"].as_str());
            let settled = [
                (headers::SESSION_ID, hello.header(headers::SESSION_ID)),
                (headers::PROTOCOL_VERSION, version),
            ];
            *web.settled.lock() = settled
                .into_iter()
                .filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned())))
                .collect();
        }
        self.tell(notification::INITIALIZED, json!({})).await;
        // A legacy server may send a call's questions there.
        self.get_stream();
    }

    /// Asks an HTTP server for a stream outside any request.
    pub fn get_stream(&self) -> Option<Flight> {
        let Pipe::Http(web) = &self.pipe else { return None };
        let version = (self.era() == Era::Modern).then(|| mcpdeck_protocol::Revision::MODERN.to_string());
        let version = version.map(|version| (headers::PROTOCOL_VERSION.to_owned(), Some(version)));
        (!web.is_sse).then(|| web.get(&self.board, self.era(), version, None))
    }

    /// The GET stream of a legacy connection.
    pub fn lasting_stream(&self) -> Option<Flight> {
        self.board.flights().into_iter().find(|flight| flight.exchange().method() == Method::GET)
    }

    /// Cancels a request in the way of this transport and era.
    pub async fn cancel(&self, flight: &Flight) {
        if self.era() == Era::Legacy || matches!(self.pipe, Pipe::Stdio { .. }) {
            self.tell(
                notification::CANCELLED,
                json!({ "requestId": flight.id, "reason": "An audit's probe" }),
            )
            .await;
        } else {
            flight.dropped.cancel();
        }
        flight.mark_cancelled();
    }

    async fn tell(&self, method: &str, params: Value) {
        let message = json!({ "jsonrpc": "2.0", "method": method, "params": params });
        match &self.pipe {
            Pipe::Stdio { .. } => drop(self.board.outbox.try_send(message)),
            Pipe::Http(web) => web.post_one_way(&message).await,
        }
    }

    /// Closes stdin and hears the process out, or ends the session.
    pub async fn close(&self) {
        match &self.pipe {
            Pipe::Stdio { process, stdin } => {
                stdin.cancel();
                process.stop();
                let _ = timeout(FAREWELL, self.board.closed.cancelled()).await;
            }
            Pipe::Http(web) if web.settled.lock().iter().any(|(name, _)| name == headers::SESSION_ID) => {
                let _ = web.request(Method::DELETE, []).timeout(ONE_WAY_PATIENCE).send().await;
            }
            Pipe::Http(_) => {}
        }
        self.board.closed.cancel();
    }

    /// Waits until the whole process tree has ended.
    pub async fn gone(&self) {
        if let Pipe::Stdio { process, .. } = &self.pipe {
            process.gone().await;
        }
    }

    pub fn tally(&self) -> Tally {
        self.board.tally()
    }

    pub fn exchanges(&self) -> Vec<Exchange> {
        self.board.flights().iter().map(Flight::exchange).collect()
    }
}

impl Web {
    /// Later headers replace earlier ones, and one with no value is left out.
    fn request(
        &self,
        method: Method,
        own: impl IntoIterator<Item = (String, Option<String>)>,
    ) -> RequestBuilder {
        let accept =
            if method == Method::GET { "text/event-stream" } else { "application/json, text/event-stream" };
        let usual = [("accept", accept), ("content-type", "application/json")]
            .map(|(name, value)| (name.to_owned(), value.to_owned()));
        let lasting =
            usual.into_iter().chain(self.address.headers.clone()).chain(self.settled.lock().clone());
        let mut headers = HeaderMap::new();
        for (name, value) in lasting.map(|(name, value)| (name, Some(value))).chain(own) {
            let Ok(name) = HeaderName::try_from(name) else { continue };
            match value.and_then(|value| HeaderValue::try_from(value).ok()) {
                Some(value) => headers.insert(name, value),
                None => headers.remove(name),
            };
        }
        self.address.client.request(method, self.address.url.clone()).headers(headers)
    }

    async fn post_one_way(&self, message: &Value) {
        let _ =
            self.request(Method::POST, []).body(message.to_string()).timeout(ONE_WAY_PATIENCE).send().await;
    }

    fn get(
        &self,
        board: &Arc<Board>,
        era: Era,
        header: Option<(String, Option<String>)>,
        endpoint: Option<oneshot::Sender<String>>,
    ) -> Flight {
        let flight = board.add(Consent::Decline, |_| Exchange {
            is_provocation: true,
            ..Exchange::new(era, json!({}), json!({ "method": "GET" }))
        });
        fly(self.request(Method::GET, header), &flight, board, Carries::Any { endpoint });
        flight
    }

    /// The address for requests, which may not lead the credentials to another origin.
    async fn open_sse(&self, board: &Arc<Board>, patience: Duration) -> Option<Url> {
        let (endpoint, named) = oneshot::channel();
        self.get(board, Era::Legacy, None, Some(endpoint));
        let endpoint = self.address.url.join(timeout(patience, named).await.ok()?.ok()?.trim()).ok()?;
        (endpoint.origin() == self.address.url.origin()).then_some(endpoint)
    }
}

fn fly(request: RequestBuilder, flight: &Flight, board: &Arc<Board>, carries: Carries) {
    let exchange = http::exchange(request, flight.clone(), Arc::clone(board), carries);
    tokio::spawn(
        board
            .closed
            .clone()
            .run_until_cancelled_owned(flight.dropped.clone().run_until_cancelled_owned(exchange)),
    );
}
