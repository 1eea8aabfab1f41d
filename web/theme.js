// Applies a chosen theme before the first paint. The page stores the choice.
try {
  document.documentElement.dataset.theme = JSON.parse(localStorage.getItem("bergscope.theme") ?? '""');
} catch {
  // Storage is forbidden, as in a sandboxed frame: follow the system.
}
