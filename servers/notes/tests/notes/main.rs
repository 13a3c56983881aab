//! The server as a host sees it: rmcp's client, in each era, against a real SQLite file.

mod host;
mod protocol;
mod storage;
mod tools;
