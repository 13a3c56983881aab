//! What lies behind a door: a server or a profile.

use std::sync::Arc;

use futures_util::future::Either;
use mcpdeck_protocol::{Caller, Notification, Request, Response};
use mcpdeck_upstream::lines::Outbox;
use mcpdeck_upstream::{Origin, Owner};
use tokio_util::sync::CancellationToken;

use crate::host::{Connection, Reach, modern};
use crate::profile::{Profile, ProfileConnection};
use crate::server::{HostContext, Route, Server};
use crate::services::Services;

#[derive(Clone)]
pub enum Entrance {
    Server(Arc<Server>),
    Profile(Arc<Profile>),
}

/// A host that has come in and stays: a stdio connection or an HTTP session.
pub(crate) enum Guest {
    OfServer(Arc<Connection>),
    OfProfile(Arc<ProfileConnection>),
}

macro_rules! either {
    ($guest:expr, $connection:ident => $work:expr) => {
        match $guest {
            Guest::OfServer($connection) => $work,
            Guest::OfProfile($connection) => $work,
        }
    };
}

impl Entrance {
    pub fn name(&self) -> &str {
        match self {
            Self::Server(server) => server.name(),
            Self::Profile(profile) => profile.name(),
        }
    }

    pub(crate) fn services(&self) -> &Arc<Services> {
        match self {
            Self::Server(server) => server.services(),
            Self::Profile(profile) => profile.services(),
        }
    }

    pub(crate) fn connect(&self, context: Option<HostContext>, outbox: Outbox, reach: Reach) -> Guest {
        match self {
            Self::Server(server) => {
                Guest::OfServer(Connection::open(&Route::main(server), context, outbox, reach))
            }
            Self::Profile(profile) => {
                Guest::OfProfile(ProfileConnection::open(profile, context, outbox, reach))
            }
        }
    }

    /// A modern request with no connection.
    pub(crate) async fn answer(&self, request: Request, caller: Arc<Caller>, out: &Outbox) -> Response {
        match self {
            Self::Server(server) => {
                modern::answer(&Route::main(server), request, Origin::new(caller, Owner::Stateless), out)
                    .await
            }
            Self::Profile(profile) => {
                Box::pin(profile.stateless_visit(&caller).answer(request, &caller, out)).await
            }
        }
    }
}

impl Guest {
    /// Takes a request now, in its order. The future gives its answer, or none if the host cancels it.
    pub fn request(
        &self,
        request: Request,
        events_out: Outbox,
    ) -> impl Future<Output = Option<Response>> + Send + use<> {
        match self {
            Self::OfServer(connection) => Either::Left(connection.request(request, events_out)),
            Self::OfProfile(connection) => Either::Right(Box::pin(connection.request(request, events_out))),
        }
    }

    /// Takes a notification now. The future passes it on, if that is still to do.
    pub fn notification(&self, said: Notification) -> Option<impl Future<Output = ()> + Send + use<>> {
        match self {
            Self::OfServer(connection) => connection.notification(said),
            Self::OfProfile(connection) => {
                connection.notification(said);
                None
            }
        }
    }

    pub fn response(&self, response: Response) {
        either!(self, connection => connection.response(response));
    }

    pub fn session(&self) -> Option<Arc<Caller>> {
        either!(self, connection => connection.session())
    }

    pub fn set_reach(&self, reach: Reach) {
        either!(self, connection => connection.set_reach(reach));
    }

    pub fn is_busy(&self) -> bool {
        either!(self, connection => connection.is_busy())
    }

    pub fn close(&self) {
        either!(self, connection => connection.close());
    }

    pub fn closed(&self) -> &CancellationToken {
        either!(self, connection => connection.closed())
    }
}
