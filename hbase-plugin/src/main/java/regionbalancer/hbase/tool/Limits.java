package regionbalancer.hbase.tool;

import com.google.gson.JsonObject;
import picocli.CommandLine.Option;

/** How much the tool may move. A journal keeps these, so that they hold after a resume too. */
final class Limits {
  @Option(
      names = "--max-moves-per-day",
      paramLabel = "N",
      description = "The most moves in any 24 hours, by all runs of the tool.")
  Long maxMovesPerDay;

  @Option(
      names = "--max-mb-per-day",
      paramLabel = "MB",
      description = "The same for the store files of the regions that move.")
  Long maxMbPerDay;

  @Option(
      names = "--parallel",
      paramLabel = "N",
      description = "The most moves at once. Default: 4.")
  private Integer parallel;

  @Option(
      names = "--copy-blocks",
      negatable = true,
      description = "Copy a region's blocks to its new host first. Needs the HDFS superuser.")
  private Boolean copyBlocks;

  @Option(
      names = "--copy-mb-per-second",
      paramLabel = "MB",
      description = "The pace of all copies together. Default: 50.")
  private Double copyMbPerSecond;

  int parallel() {
    return parallel == null ? 4 : parallel;
  }

  boolean copiesBlocks() {
    return Boolean.TRUE.equals(copyBlocks);
  }

  double copyMbPerSecond() {
    return copyMbPerSecond == null ? 50 : copyMbPerSecond;
  }

  /** These, with what they leave open taken from {@code earlier}. */
  Limits over(Limits earlier) {
    JsonObject merged = Json.GSON.toJsonTree(earlier).getAsJsonObject();
    merged.asMap().putAll(Json.GSON.toJsonTree(this).getAsJsonObject().asMap());
    return Json.GSON.fromJson(merged, Limits.class);
  }

  void validate() throws Failure {
    if (parallel() < 1 || parallel() > 100) {
      throw Failure.refused("--parallel is %d. Give a number from 1 to 100.", parallel());
    }
    if (!(copyMbPerSecond() > 0) || Double.isInfinite(copyMbPerSecond())) {
      throw Failure.refused("--copy-mb-per-second is %s. Give a number above 0.", copyMbPerSecond);
    }
    if ((maxMovesPerDay != null && maxMovesPerDay < 0)
        || (maxMbPerDay != null && maxMbPerDay < 0)) {
      throw Failure.refused("A budget for a day can't be below 0.");
    }
  }
}
