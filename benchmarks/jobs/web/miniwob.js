// Starts one episode of a MiniWoB++ task with a fixed seed, and reports its reward when it ends.
// It is appended to the task's page, after report.js.

addEventListener("load", () => {
  const endEpisode = core.endEpisode;
  core.endEpisode = (...given) => {
    endEpisode(...given);
    report({ reward: WOB_RAW_REWARD_GLOBAL });
  };
  core.EPISODE_MAX_TIME = 60 * 60 * 1000;
  Math.seedrandom("1");
  core.startEpisodeReal();
  report({ reward: null });
});
