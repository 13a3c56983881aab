//! `mcpdeck hide` and `mcpdeck unhide`.

use clap::Args;
use mcpdeck_api::*;

use super::Context;
use crate::output::{remark, table};

#[derive(Args)]
pub struct Hide {
    /// The server's name
    server: String,
    /// By the server's own names; with none, the switches are only shown
    tools: Vec<String>,
    /// Only in this profile
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
}

pub fn run(context: &Context, Hide { server, tools, profile }: Hide, hidden: bool) -> Result<(), ApiError> {
    let switches = match tools.as_slice() {
        [] => context.client.call(&ListSwitches { server, profile })?,
        _ => context.client.call(&SetSwitches { server, profile, tools: tools.clone(), hidden })?,
    };
    context.output.report(&switches, |Switches { tools, tokenizer, tokens_saved }| {
        let row = |tool: &ToolSwitch| {
            let state = match (tool.hidden, tool.hidden_in_profile) {
                (true, _) => "hidden",
                (_, true) => "hidden in this profile",
                _ => "offered",
            };
            [
                tool.name.clone(),
                state.to_owned(),
                tool.tokens.map_or("-".to_owned(), |tokens| tokens.to_string()),
            ]
        };
        let rows = table(["TOOL", "STATE", "TOKENS"], tools.iter().map(row));
        format!("{rows}\n\nHidden tools save {tokens_saved} tokens on each turn, by {tokenizer}.")
    });
    for tool in
        switches.tools.iter().filter(|tool| hidden && tool.tokens.is_none() && tools.contains(&tool.name))
    {
        remark(
            "warning",
            &format!("the server is not known to list a tool named {:?}; check its spelling", tool.name),
        );
    }
    Ok(())
}
