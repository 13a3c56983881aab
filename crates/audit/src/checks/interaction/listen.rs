use mcpdeck_protocol::names::{ListKind, RESOURCE_FILTER_KEY};

use crate::checks::prelude::*;

pub(super) const CHECK: Check = Check {
    id: "listen",
    level: Must,
    sources: &[Source::Probe],
    title: "A subscription is acknowledged first, brings only the acknowledged kinds, and has its \
            `subscriptionId` on each message. It closes gracefully (SHOULD).",
    why: "On stdio all subscriptions share one pipe, and the id is all that tells them apart.",
    fix: "Send `notifications/subscriptions/acknowledged` first, tag each message with the request's \
          id, and answer the request when you shut down.",
    page: "basic/patterns/subscriptions",
    needs: &[Need::Modern],
    migration: Some(migration),
    probe: Some(|audit, found| Box::pin(probe(audit, found))),
    judge: Some(judge),
    ..Check::BLANK
};

/// Only an end that comes before the audit's own is the server's choice. Closing stdin just closes the transport.
async fn probe(audit: &Audit, found: &mut Findings) {
    let Some(first) = audit.listens.first() else { return };
    let patience = audit.session.patience().saturating_sub(first.age());
    let listen = first.until(patience, |listen| !listen.heard.is_empty()).await;
    let has_ended = listen.error().is_some()
        || listen.silence == Some(Silence::Closed)
        || listen.heard_of(notification::CANCELLED).next().is_some();
    let grants_any = listen.heard_of(notification::ACKNOWLEDGED).any(|acknowledgement| {
        let granted = &acknowledgement.params()["notifications"];
        members(granted).iter().any(|(key, _)| is_on(granted, key))
    });
    if has_ended && grants_any && listen.result().is_none() {
        found.breaks(
            Should,
            &listen,
            "It ended the subscription with no result, so a host cannot tell that from a crash.",
        );
    }
}

fn is_on(filter: &Value, key: &str) -> bool {
    filter[key] == true || !items(&filter[key]).is_empty()
}

fn judge(audit: &Audit, found: &mut Findings) {
    let announces = ListKind::ALL.iter().any(|kind| audit.capabilities()[kind.name]["listChanged"] == true)
        || audit.capabilities()["resources"]["subscribe"] == true;
    found.not_applicable("It declares neither `listChanged` nor `subscribe`.");
    for (place, listen) in audit.listens.iter().map(|flight| flight.exchange()).enumerate() {
        match listen.heard.first() {
            Some(first) if first.method() == notification::ACKNOWLEDGED => {
                judge_stream(&listen, first, found)
            }
            Some(first) => found.breaks(
                Must,
                &listen,
                format!("The first message is `{}`, not the acknowledgement.", first.method()),
            ),
            // A crash that another request caused is not this one's fault.
            None if matches!(listen.silence, Some(Silence::Ended(_)))
                && !audit.session.problems().is_empty() =>
            {
                found.unseen(&listen, "The server ended before it acknowledged the subscription.");
            }
            None if announces && place == 0 => {
                found.expects(
                    Must,
                    &listen,
                    false,
                    "`subscriptions/listen`",
                    "it declares notifications, so it must acknowledge",
                );
            }
            None => {}
        }
    }
    let elsewhere = audit
        .transcript
        .iter()
        .filter(|exchange| exchange.is_modern() && exchange.method() != method::LISTEN);
    for heard in
        elsewhere.flat_map(|exchange| &exchange.heard).filter(|heard| belongs_to_subscription(heard.method()))
    {
        found.breaks(
            Must,
            About::Server,
            format!("It sent `{}` outside a subscription, or without its `subscriptionId`.", heard.method()),
        );
    }
}

fn judge_stream(listen: &Exchange, acknowledgement: &Heard, found: &mut Findings) {
    let (asked, granted) = (&listen.params()["notifications"], &acknowledgement.params()["notifications"]);
    for key in granted
        .as_object()
        .into_iter()
        .flat_map(|granted| granted.keys())
        .filter(|key| is_on(granted, key) && !is_on(asked, key))
    {
        found.breaks(Must, listen, format!("It acknowledged `{key}`, which was not asked for."));
    }
    for heard in listen.heard.iter().filter(|heard| heard.method() != notification::CANCELLED) {
        let method = heard.method();
        let key = ListKind::announced_by(method)
            .map(|kind| kind.filter_key)
            .or((method == notification::RESOURCE_UPDATED).then_some(RESOURCE_FILTER_KEY));
        if heard.params()["_meta"][meta::SUBSCRIPTION_ID] != listen.request["id"] {
            found.breaks(
                Must,
                listen,
                format!("`{method}` does not carry the request's id as its `subscriptionId`."),
            );
        } else if method != notification::ACKNOWLEDGED && key.is_none_or(|key| !is_on(granted, key)) {
            found.breaks(Must, listen, format!("It sent `{method}`, which it had not acknowledged."));
        }
    }
    found.holds(
        listen,
        format!(
            "It acknowledged {granted} first, and tagged its {}.",
            counted(listen.heard.len(), "message")
        ),
    );
}

fn belongs_to_subscription(method: &str) -> bool {
    ListKind::announced_by(method).is_some()
        || [notification::ACKNOWLEDGED, notification::RESOURCE_UPDATED].contains(&method)
}

fn migration(audit: &Audit) -> Option<String> {
    let declared = members(audit.capabilities())
        .into_iter()
        .any(|(key, value)| ["listChanged", "subscribe"].contains(&key) && value == true);
    declared.then(|| "Send list changes and resource updates only on a `subscriptions/listen` stream, which replaces `resources/subscribe`.".to_owned())
}
