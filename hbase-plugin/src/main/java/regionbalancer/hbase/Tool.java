package regionbalancer.hbase;

import regionbalancer.hbase.tool.Commands;

/** Acts on a cluster from outside: {@code hbase regionbalancer.hbase.Tool COMMAND}. */
public final class Tool {
  private Tool() {}

  public static void main(String[] arguments) {
    System.exit(Commands.run(arguments));
  }
}
