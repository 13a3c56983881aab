//! What the bundled servers share: stdio, localhost HTTP and OAuth.
