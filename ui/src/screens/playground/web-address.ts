/** The link as a browser reads it, with a look-alike host in Punycode. Empty unless it leads to a web page. */
export function webAddress(link: string): string {
  try {
    const { protocol, href } = new URL(link);
    return protocol === "http:" || protocol === "https:" ? href : "";
  } catch {
    return "";
  }
}
