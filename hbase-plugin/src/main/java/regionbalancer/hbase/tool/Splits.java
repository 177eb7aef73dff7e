package regionbalancer.hbase.tool;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.TableDescriptor;
import regionbalancer.hbase.client.Placement;
import regionbalancer.v1.Advice;

/** Follows a plan's advice to split. A split can't be undone, so they are few and one at a time. */
final class Splits {
  private static final String NODE = "hot-keys";
  private static final int MOST_HOT_KEYS = 1000;
  private static final long LONGEST_SPLIT_MINUTES = 10;

  /** Regions that a split would not help. The service forgets that after a day, or at a restart. */
  private static final class HotKeys {
    List<String> regions = new ArrayList<>();
  }

  private final Cluster cluster;
  private final DailyBudget budget;
  private final int maxPerDay;
  private boolean hasJustSplit;

  Splits(Cluster cluster, DailyBudget budget, int maxPerDay) {
    this.cluster = cluster;
    this.budget = budget;
    this.maxPerDay = maxPerDay;
  }

  /** Returns whether it has split a region. */
  boolean follow(List<Advice> advice, Observation seen) throws Failure, IOException {
    List<String> hotKeys = remember(advice);
    if (hasJustSplit) {
      // This round is the daughters' turn to move.
      hasJustSplit = false;
      return false;
    }
    for (Advice one : advice) {
      Placement.Region region = seen.region(one.getRegion());
      if (!one.getKind().equals("split") || region == null) {
        continue;
      }
      if (budget.splitsMade() >= maxPerDay) {
        Console.say(
            "No region is split: the budget of %s a day is spent.",
            Console.count(maxPerDay, "split"));
        return false;
      }
      String obstacle =
          hotKeys.contains(one.getRegion())
              ? "its load is on a few keys, as the last split showed"
              : split(region.primary, seen);
      if (obstacle == null) {
        Console.say(
            "Split region %s of %s. This round moves nothing, and the next measures the daughters.",
            one.getRegion(), one.getTable());
        return true;
      }
      Console.say("Region %s is not split: %s.", one.getRegion(), obstacle);
    }
    return false;
  }

  private List<String> remember(List<Advice> advice) throws IOException {
    HotKeys known = cluster.store.read(NODE, HotKeys.class);
    known = known == null ? new HotKeys() : known;
    for (Advice one : advice) {
      if (one.getKind().equals("hot_key") && !known.regions.contains(one.getRegion())) {
        known.regions.add(one.getRegion());
        known.regions.subList(0, Math.max(0, known.regions.size() - MOST_HOT_KEYS)).clear();
        cluster.store.write(NODE, known);
      }
    }
    return known.regions;
  }

  /** Returns null, or why HBase won't. */
  private String split(RegionInfo region, Observation seen) throws Failure, IOException {
    TableDescriptor table = seen.tables.get(region.getTable());
    if (table.getTableName().isSystemTable()) {
      return "it is of a system table";
    }
    if (!table.isSplitEnabled() || !cluster.admin.isSplitEnabled()) {
      return "splits are switched off";
    }
    if (!Normalizer.stopMerges(cluster, table.getTableName())) {
      return "the normalizer would merge its daughters. First run "
          + Normalizer.command(table.getTableName());
    }
    try {
      cluster
          .admin
          .splitRegionAsync(region.getRegionName())
          .get(LONGEST_SPLIT_MINUTES, TimeUnit.MINUTES);
    } catch (DoNotRetryIOException | ExecutionException e) {
      // A daughter splits only once it has compacted its parent's files.
      if (cluster.exists(region)) {
        return "HBase can't yet: " + Failure.describe(Throwables.getRootCause(e));
      }
    } catch (TimeoutException | InterruptedException e) {
      count();
      throw Failure.stopped("The split of region %s has not ended.", region.getEncodedName());
    }
    count();
    return null;
  }

  private void count() throws IOException {
    hasJustSplit = true;
    budget.spendSplit();
  }
}
