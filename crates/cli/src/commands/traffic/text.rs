//! Calls as people read them.

use bytesize::ByteSize;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use mcpdeck_api::*;
use mcpdeck_protocol::names::method;

use crate::output::table;

const HEADER: [&str; 9] = ["ID", "ENDED", "SERVER", "CALL", "HOST", "MS", "SIZE", "OUTCOME", "TRACE"];
/// Rows that come one by one cannot be measured first.
const FOLLOWED_WIDTHS: [usize; 9] = [7, 14, 12, 24, 14, 8, 9, 14, 0];

pub fn list(calls: &[TrafficCall]) -> String {
    if calls.is_empty() {
        "No recorded call matches.".to_owned()
    } else {
        table(HEADER, calls.iter().map(row))
    }
}

pub fn followed_header() -> String {
    followed_line(HEADER.map(str::to_owned))
}

pub fn followed(calls: &[TrafficCall]) -> String {
    calls.iter().map(row).map(followed_line).collect()
}

pub fn detail(CallDetail { call, payloads, missing, stderr, .. }: &CallDetail) -> String {
    let mut parts = vec![table(HEADER, [row(call)])];
    parts.extend(missing.clone());
    if let Some(payloads) = payloads {
        parts.push(titled("Request", &payloads.request));
        parts.extend(payloads.events.iter().map(event));
        if payloads.events_left_out > 0 {
            parts.push(format!("{} more events were left out.", payloads.events_left_out));
        }
        parts.extend(payloads.answer.iter().map(|answer| titled("Answer", answer)));
        if let Some(server) = payloads.server_revision.as_ref().filter(|_| !payloads.bridge.is_empty()) {
            let changes: String = payloads.bridge.iter().map(change).collect();
            parts.push(format!(
                "Changed between the host ({}) and the server ({server}):{changes}",
                call.revision
            ));
        }
    }
    if !stderr.is_empty() {
        parts.push(format!("Log of that moment:\n{}", anstream::adapter::strip_str(&stderr.join("\n"))));
    }
    parts.join("\n\n")
}

fn row(call: &TrafficCall) -> [String; 9] {
    let ended =
        Timestamp::from_millisecond(call.ended_at).unwrap_or_default().to_zoned_datetime(TimeZone::system());
    [
        call.id.to_string(),
        ended.strftime("%m-%d %H:%M:%S").to_string(),
        call.server.clone(),
        match &call.tool {
            Some(tool) if call.method == method::CALL_TOOL => tool.clone(),
            Some(subject) => format!("{} {subject}", call.method),
            None => call.method.clone(),
        },
        call.host.clone(),
        format!("{:.1}", call.duration_ms),
        ByteSize(call.output_bytes).to_string(),
        match call.outcome {
            TrafficOutcome::Ok => "ok".to_owned(),
            TrafficOutcome::ToolError => "tool-error".to_owned(),
            TrafficOutcome::ProtocolError => format!("error {}", call.error_code.unwrap_or_default()),
            TrafficOutcome::Disconnect => "disconnect".to_owned(),
        },
        call.trace_id.clone().unwrap_or_else(|| "-".to_owned()),
    ]
}

fn followed_line(cells: [String; 9]) -> String {
    let cell = |(text, width): (String, usize)| format!("{:width$}", text.replace(['\n', '\t'], " "));
    cells.into_iter().zip(FOLLOWED_WIDTHS).map(cell).collect::<Vec<_>>().join("  ") + "\n"
}

fn titled(title: &str, payload: &Payload) -> String {
    let redacted = if payload.is_redacted { ", redacted" } else { "" };
    let cut = if payload.is_cut { ", cut" } else { "" };
    format!("{title} ({}{redacted}{cut}):\n{}", ByteSize(payload.bytes as u64), payload.text)
}

fn event(CallEvent { after_ms, kind, method, payload }: &CallEvent) -> String {
    let what = match kind {
        CallEventKind::Notification => format!("the server sent {method}"),
        CallEventKind::Question => format!("the server asked {method}"),
        CallEventKind::Reply => format!("the host answered {method}"),
        CallEventKind::Task => "the task stood at".to_owned(),
    };
    titled(&format!("After {after_ms:.1} ms {what}"), payload)
}

fn change(BridgeChange { path, before, after }: &BridgeChange) -> String {
    let side = |sign: char, value: &Option<Payload>| {
        let on_one_line = |value: &Payload| value.text.lines().map(str::trim).collect::<Vec<_>>().join(" ");
        value.as_ref().map(|value| format!("\n{sign} {path}: {}", on_one_line(value))).unwrap_or_default()
    };
    side('-', before) + &side('+', after)
}
