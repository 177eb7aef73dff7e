package regionbalancer.hbase.tool;

import java.time.Duration;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command line, and how each kind of failure ends it. */
@Command(
    name = "hbase regionbalancer.hbase.Tool",
    description = "Takes snapshots of an HBase cluster, and runs plans on it.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      SnapshotCommand.class,
      ExecuteCommand.class,
      ResumeCommand.class,
      UndoCommand.class,
      RunCommand.class,
      DrainCommand.class,
      RestoreCommand.class,
      RecoverCommand.class
    })
public final class Commands {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Show this help.")
  private boolean help;

  private Commands() {}

  /** Returns the exit status. */
  public static int run(String... arguments) {
    return new CommandLine(new Commands())
        .setExpandAtFiles(false)
        .setUsageHelpWidth(100)
        .registerConverter(Duration.class, Times::parse)
        .execute(arguments);
  }
}
