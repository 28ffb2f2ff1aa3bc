// Fetches Plotly from this server, once a page.

function loadPlotly(path) {
  window.lincorePlotly ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: path, onload: resolve, onerror: reject });
    document.head.append(script);
  });
  return window.lincorePlotly;
}
