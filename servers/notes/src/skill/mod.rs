//! The Skill: advice that a host loads when it fits, and that so costs no tokens on other turns. (`skills`)

use rmcp::model::{Resource, ResourceContents, Skill, SkillFrontmatter, SkillResource, SkillResources};

const NAME: &str = "keeping-notes";
const DESCRIPTION: &str = "How to record decisions and findings in the shared notebook, and how to hand work \
    to another agent through it. For work that outlasts one conversation.";
const MIME_TYPE: &str = "text/markdown";

/// The digests are computed from the bytes that are served, so they cannot go stale.
pub fn manifest() -> Skill {
    let files = files().map(|(uri, text)| SkillResource::from_bytes(uri, text.as_bytes()));
    Skill::new(
        uri_of("SKILL.md"),
        SkillFrontmatter::new(NAME, DESCRIPTION),
        SkillResources::Files(files.into()),
    )
}

pub fn resource() -> Resource {
    Resource::new(uri_of("SKILL.md"), NAME).with_description(DESCRIPTION).with_mime_type(MIME_TYPE)
}

pub fn read(wanted: &str) -> Option<ResourceContents> {
    let (uri, text) = files().into_iter().find(|(uri, _)| uri == wanted)?;
    Some(ResourceContents::text(text, uri).with_mime_type(MIME_TYPE))
}

fn files() -> [(String, String); 2] {
    let main = format!("---\nname: {NAME}\ndescription: {DESCRIPTION}\n---\n\n{}", include_str!("body.md"));
    [(uri_of("SKILL.md"), main), (uri_of("decision.md"), include_str!("decision.md").into())]
}

fn uri_of(file: &str) -> String {
    format!("skill://{NAME}/{file}")
}
