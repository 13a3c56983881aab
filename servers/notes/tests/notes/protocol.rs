use rmcp::model::{
    CacheScope, ClientRequest, CustomRequest, GetPromptRequestParams, ReadResourceRequestParams, object,
};
use serde_json::json;

use crate::host::{ERAS, Era, Host, error_code};

#[tokio::test]
async fn each_era_gets_the_same_described_tools_and_no_logging() {
    for era in ERAS {
        let (host, _folder) = Host::fresh(era).await;
        let server = host.client.peer_info().unwrap();
        assert_eq!(server.protocol_version.has_initialize(), era == Era::Legacy);
        assert!(server.instructions.as_ref().unwrap().len() < 2000);
        assert_eq!(
            json!(server.capabilities),
            json!({
                "completions": {},
                "prompts": {},
                "resources": { "listChanged": true, "subscribe": true },
                "tools": {},
                "extensions": {
                    "io.modelcontextprotocol/skills": {},
                    "io.modelcontextprotocol/tasks": {},
                    "io.modelcontextprotocol/ui": {},
                },
            })
        );

        let tools = host.client.list_all_tools().await.unwrap();
        let read_only: Vec<_> = tools
            .iter()
            .map(|tool| (&*tool.name, tool.annotations.as_ref().unwrap().read_only_hint.unwrap()))
            .collect();
        assert_eq!(
            read_only,
            [
                ("add_note", false),
                ("append_note", false),
                ("delete_note", false),
                ("import_notes", false),
                ("list_notes", true),
                ("read_note", true),
                ("restore_note", false),
                ("search_notes", true),
                ("show_notes", true),
                ("update_note", false),
                ("wait_for_notes", true),
            ]
        );
        let definitions = json!(tools).to_string();
        for unportable in ["$ref", "$schema", "null", "uint32"] {
            assert!(!definitions.contains(unportable), "{unportable} in {definitions}");
        }
        assert_eq!(error_code(host.try_call("no_such_tool", json!({})).await.unwrap_err()), -32602);
        host.leave().await;
    }
}

#[tokio::test]
async fn structured_content_has_the_fields_of_its_output_schema() {
    let (host, _folder) = Host::fresh(Era::Modern).await;
    let id = host.add("Title", "word", &[]).await;
    let tools = host.client.list_all_tools().await.unwrap();
    let calls = [
        ("add_note", json!({ "title": "Another", "text": "" })),
        ("list_notes", json!({ "limit": 1 })),
        ("read_note", json!({ "id": id })),
        ("search_notes", json!({ "query": "word" })),
        ("update_note", json!({ "id": id, "text": "" })),
        ("delete_note", json!({ "id": id, "confirm": true })),
    ];
    for (name, arguments) in calls {
        let schema = tools.iter().find(|tool| tool.name == name).unwrap().output_schema.as_ref().unwrap();
        let [mut declared, mut given] = [schema["properties"].clone(), host.call(name, arguments).await]
            .map(|fields| object(fields).keys().cloned().collect::<Vec<_>>());
        declared.sort();
        given.sort();
        assert_eq!(declared, given, "{name}");
    }
}

#[tokio::test]
async fn only_modern_results_carry_cache_hints_and_server_info() {
    let (modern, _folder) = Host::fresh(Era::Modern).await;
    let tools = modern.client.list_tools(None).await.unwrap();
    assert_eq!((tools.ttl_ms, tools.cache_scope), (Some(3_600_000), Some(CacheScope::Public)));
    assert_eq!(tools.meta.unwrap()["io.modelcontextprotocol/serverInfo"]["name"], "mcpdeck-notes");
    let notes = modern.client.list_resources(None).await.unwrap();
    assert_eq!((notes.ttl_ms, notes.cache_scope), (Some(0), Some(CacheScope::Private)));

    let (legacy, _folder) = Host::fresh(Era::Legacy).await;
    let tools = legacy.client.list_tools(None).await.unwrap();
    assert_eq!((tools.ttl_ms, tools.cache_scope, tools.meta), (None, None, None));
}

#[tokio::test]
async fn notes_are_resources() {
    for (era, not_found) in [(Era::Legacy, -32002), (Era::Modern, -32602)] {
        let (host, _folder) = Host::fresh(era).await;
        let id = host.add("Ports", "8080", &[]).await;
        let template = &host.client.list_all_resource_templates().await.unwrap()[0].uri_template;
        let uri = template.replace("{id}", &id);
        assert_eq!(host.client.list_all_resources().await.unwrap()[0].uri, uri);
        assert_eq!(host.client.complete_resource_simple(template, "id", &id[..8]).await.unwrap(), [id]);

        let read = host.client.read_resource(ReadResourceRequestParams::new(&uri)).await.unwrap();
        let label = json!({ "mcpdeck/untrusted": true, "mcpdeck/source": "host rmcp" });
        assert_eq!(
            json!(read.contents),
            json!([{ "uri": uri, "mimeType": "text/markdown", "text": "# Ports\n\n8080", "_meta": label }])
        );
        for missing in ["notes://note/note_0", "other://thing"] {
            let error = host.client.read_resource(ReadResourceRequestParams::new(missing)).await.unwrap_err();
            assert_eq!(error_code(error), not_found);
        }
    }
}

#[tokio::test]
async fn long_lists_of_resources_and_completions_are_cut_and_say_so() {
    let (host, _folder) = Host::fresh(Era::Modern).await;
    for number in 0..101 {
        host.add("Note", "", &[&format!("tag{number}")]).await;
    }
    assert_eq!(host.client.list_resources(None).await.unwrap().resources.len(), 100);
    let all = host.client.list_all_resources().await.unwrap();
    assert_eq!(all.iter().filter(|resource| resource.uri.starts_with("notes:")).count(), 101);
    let tags = host.client.complete_prompt_argument("summarize_notes", "tag", "", None).await.unwrap();
    assert_eq!((tags.values.len(), tags.has_more), (100, Some(true)));
}

#[tokio::test]
async fn the_prompt_completes_and_checks_its_tag() {
    for era in ERAS {
        let (host, _folder) = Host::fresh(era).await;
        host.add("One", "", &["release", "retro", "prerelease"]).await;
        let completed = host.client.complete_prompt_simple("summarize_notes", "tag", "Re").await.unwrap();
        assert_eq!(completed, ["release", "retro"]);

        let name = &host.client.list_all_prompts().await.unwrap()[0].name;
        let get = |arguments| {
            host.client.get_prompt(GetPromptRequestParams::new(name).with_arguments(object(arguments)))
        };
        let prompt = get(json!({ "tag": "retro" })).await.unwrap();
        assert!(prompt.messages[0].content.as_text().unwrap().text.contains("the tag \"retro\""));
        for wrong in [json!({}), json!({ "tag": "not a tag" }), json!({ "tag": "retro", "extra": "x" })] {
            assert_eq!(error_code(get(wrong).await.unwrap_err()), -32602);
        }
    }
}

#[tokio::test]
async fn malformed_parameters_are_told_from_an_unknown_method() {
    for era in ERAS {
        let (host, _folder) = Host::fresh(era).await;
        for (method, code) in [("prompts/get", -32602), ("resources/read", -32602), ("notes/export", -32601)]
        {
            let request = ClientRequest::CustomRequest(CustomRequest::new(method, Some(json!({}))));
            assert_eq!(error_code(host.client.send_request(request).await.unwrap_err()), code, "{method}");
        }
    }
}
