use mcpdeck_api::*;

use super::Context;

pub fn run(context: &Context, server: Option<String>) -> Result<(), ApiError> {
    context.output.report(&context.client.call(&GetWarnings { server })?, |Warnings { warnings }| {
        match warnings.as_slice() {
            [] => "No warnings. They come from what a server declares and does once it has run.".to_owned(),
            _ => warnings.iter().map(describe).collect::<Vec<_>>().join("\n\n"),
        }
    });
    Ok(())
}

fn describe(warning: &Warning) -> String {
    let seen = warning.evidence.iter().map(|evidence| ("seen:", evidence));
    let details = seen
        .chain([("instead:", &warning.replacement)])
        .chain(warning.clock.iter().map(|clock| ("clock:", clock)));
    let heading = format!("{} [{}] {}", warning.server, warning.id, warning.message);
    details.fold(heading, |text, (label, detail)| format!("{text}\n  {label:9}{detail}"))
}
