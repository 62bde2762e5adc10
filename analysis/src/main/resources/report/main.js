// The requests come before the chart, which marks the one that they choose.
drawSummary();
drawEndpoints();
drawRequests();
drawLatency();
drawTimeline();
drawFlames();
drawPrograms();
choose({});

// A phone's browser also reports a resize when its address bar slides away.
let pageWidth = innerWidth;
addEventListener("resize", () => {
  if (pageWidth !== innerWidth) changes.call("resize");
  pageWidth = innerWidth;
});
addEventListener("keydown", event => {
  // In the search field, the key clears that.
  if (event.key === "Escape" && !closeDetails() && !(event.target.type === "search" && event.target.value)) showAll();
});
