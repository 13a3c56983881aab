//! Read-only tools through which an agent asks mcpdeck why a server fails.
