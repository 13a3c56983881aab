//! W3C Trace Context.

const SAMPLED: u8 = 1;
/// The flags that the standard defines. Others must not be passed on.
const KNOWN_FLAGS: u8 = 3;
const MAX_STATE_BYTES: usize = 512;

/// A place in a trace.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TraceContext {
    pub(crate) trace_id: [u8; 16],
    /// None for a trace that begins with mcpdeck.
    pub(crate) parent_id: Option<[u8; 8]>,
    pub(crate) flags: u8,
    pub(crate) state: String,
}

impl TraceContext {
    /// None if `traceparent` is malformed.
    pub fn parse(traceparent: &str, tracestate: Option<String>) -> Option<Self> {
        let mut fields = traceparent.trim().split('-');
        let [version] = bytes_of(fields.next()?)?;
        let (trace_id, parent_id) = (bytes_of(fields.next()?)?, bytes_of(fields.next()?)?);
        let [flags] = bytes_of(fields.next()?)?;
        // A later version may have more fields.
        let is_whole = version != 0xff && (version > 0 || fields.next().is_none());
        (is_whole && trace_id != [0; 16] && parent_id != [0; 8]).then(|| Self {
            trace_id,
            parent_id: Some(parent_id),
            flags: flags & KNOWN_FLAGS,
            state: tracestate.filter(|state| state.len() <= MAX_STATE_BYTES).unwrap_or_default(),
        })
    }

    pub(crate) fn new_trace() -> Self {
        Self { trace_id: crate::random(), parent_id: None, flags: SAMPLED, state: String::new() }
    }

    pub(crate) fn is_sampled(&self) -> bool {
        self.flags & SAMPLED != 0
    }

    pub(crate) fn traceparent(&self, span_id: [u8; 8]) -> String {
        format!("00-{}-{}-{:02x}", hex::encode(self.trace_id), hex::encode(span_id), self.flags)
    }
}

fn bytes_of<const BYTES: usize>(field: &str) -> Option<[u8; BYTES]> {
    let mut bytes = [0; BYTES];
    hex::decode_to_slice(field, &mut bytes).ok()?;
    (!field.bytes().any(|digit| digit.is_ascii_uppercase())).then_some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    const IDS: &str = "0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331";

    #[test]
    fn passes_on_the_known_flags_in_the_known_version() {
        for (given, flags) in
            [("00-IDS-01", "01"), ("00-IDS-03", "03"), ("00-IDS-f0", "00"), ("07-IDS-01-x", "01")]
        {
            let context = TraceContext::parse(&given.replace("IDS", IDS), None).unwrap();
            assert_eq!(context.traceparent(context.parent_id.unwrap()), format!("00-{IDS}-{flags}"));
            assert_eq!(context.is_sampled(), flags != "00");
        }
    }

    #[test]
    fn refuses_what_the_standard_calls_invalid() {
        let invalid = [
            String::new(),
            format!("00-{IDS}"),
            format!("ff-{IDS}-01"),
            format!("00-{IDS}-01-x"),
            format!("00-{}-01", IDS.to_uppercase()),
            format!("00-{}-b7ad6b7169203331-01", "0".repeat(32)),
            format!("00-{}-{}-01", "a".repeat(32), "0".repeat(16)),
        ];
        for text in invalid {
            assert_eq!(TraceContext::parse(&text, None), None, "{text}");
        }
    }
}
