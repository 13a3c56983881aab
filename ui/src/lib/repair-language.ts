// Under LANG=C, WebKitGTK reports the language "C". That is no valid tag, and uPlot throws on it as it loads.
try {
  Intl.getCanonicalLocales(navigator.language);
} catch {
  Object.defineProperty(navigator, "language", { value: "en" });
}
