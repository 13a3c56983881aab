//! The ports of local HTTP servers.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};

use listeners::{Protocol, SocketState};

pub fn free_port() -> io::Result<u16> {
    Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port())
}

/// An address beyond loopback on which `port` is open. It reads the system's socket table and sends nothing.
pub fn exposed_address(port: u16) -> Option<SocketAddr> {
    let sockets = listeners::get_all().ok()?.into_iter();
    sockets
        .filter(|listener| listener.protocol == Protocol::TCP && listener.state == SocketState::Listen)
        .map(|listener| listener.socket)
        .find(|address| address.port() == port && !address.ip().to_canonical().is_loopback())
}
