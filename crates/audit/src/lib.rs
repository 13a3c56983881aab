//! Judges an MCP server against the author's checklist for revision 2026-07-28.

pub mod tokens;
