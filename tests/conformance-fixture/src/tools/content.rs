//! Each kind of content, and a tool error.

use rmcp::model::{ContentBlock, ResourceContents};

use super::{Tool, blocks, text};
use crate::media::{PNG, WAV};
use crate::request::Stop;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("test_simple_text", "Gives a line of text.", async |_| text("One line of text.")),
        Tool::new("test_image_content", "Gives an image.", async |_| blocks(vec![image()])),
        Tool::new("test_audio_content", "Gives a sound.", async |_| {
            blocks(vec![ContentBlock::audio(WAV, "audio/wav")])
        }),
        Tool::new("test_embedded_resource", "Gives a resource.", async |_| blocks(vec![resource()])),
        Tool::new("test_multiple_content_types", "Gives text, an image and a resource.", async |_| {
            blocks(vec![ContentBlock::text("An image and a resource follow."), image(), resource()])
        }),
        Tool::new("test_error_handling", "Ends with isError.", async |_| {
            Err(Stop::Failed("Failing is what this tool is for.".into()))
        }),
        Tool::new("greet", "Greets someone by name.", async |request| {
            text(format!("Hello, {}!", request.argument::<String>("name")?))
        })
        .taking("name", "string"),
    ]
}

fn image() -> ContentBlock {
    ContentBlock::image(PNG, "image/png")
}

fn resource() -> ContentBlock {
    let contents = ResourceContents::text("Text inside a result.", "test://embedded-resource");
    ContentBlock::resource(contents.with_mime_type("text/plain"))
}
