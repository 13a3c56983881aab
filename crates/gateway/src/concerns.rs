//! The warnings that are not deprecations. Where the audit has a check for one, they share the id.

use mcpdeck_telemetry::Concern;

pub(crate) const STDIO_CLEAN: Concern = Concern {
    id: "stdio-clean",
    what: "The server writes lines to stdout that are not JSON-RPC. They go to its log.",
    replacement: "Write everything but protocol messages to stderr; many hosts drop the connection otherwise.",
    clock: None,
};

pub(crate) const SECRET_IN_ARGS: Concern = Concern {
    id: "secret-in-args",
    what: "A secret is passed in the server's arguments, where `ps` shows it to every user of this machine.",
    replacement: "Pass it in `env`.",
    clock: None,
};

pub(crate) const LOCAL_ORIGIN: Concern = Concern {
    id: "local-origin",
    what: "The server accepts a foreign Origin, so a web page may be able to call it directly.",
    replacement: "Refuse a foreign Origin with HTTP 403.",
    clock: None,
};

pub(crate) const BEYOND_LOOPBACK: Concern = Concern {
    id: "beyond-loopback",
    what: "The server listens beyond loopback, so other machines can call it directly.",
    replacement: "Make it listen on 127.0.0.1.",
    clock: None,
};

pub(crate) const UNCLEAR_OWNER: Concern = Concern {
    id: "unclear-owner",
    what: "A request of the server was refused, because it could have been meant for any of several hosts.",
    replacement: "Use isolation = \"per-connection\" and `mcpdeck connect`, which give each host its own process.",
    clock: None,
};

pub(crate) const WATCH: Concern = Concern {
    id: "watch",
    what: "Not every change to the files in `watch` restarts the server.",
    replacement: "Mend `watch` or `cwd` in the server's definition.",
    clock: None,
};

pub(crate) const FLOATING_VERSION: Concern = Concern {
    id: "floating-version",
    what: "The server's package has no fixed version, so any start can run new code.",
    replacement: "Fix it to the version in use, with `mcpdeck pins fix` or on the server's Safety tab.",
    clock: None,
};
