package regionbalancer.hbase.blocks;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.protocol.ExtendedBlock;
import org.apache.hadoop.hdfs.protocol.datatransfer.IOStreamPair;
import org.apache.hadoop.hdfs.protocol.datatransfer.Sender;
import org.apache.hadoop.hdfs.protocol.datatransfer.TrustedChannelResolver;
import org.apache.hadoop.hdfs.protocol.datatransfer.sasl.DataTransferSaslUtil;
import org.apache.hadoop.hdfs.protocol.datatransfer.sasl.SaslDataTransferClient;
import org.apache.hadoop.hdfs.protocol.proto.DataTransferProtos.BlockOpResponseProto;
import org.apache.hadoop.hdfs.protocol.proto.DataTransferProtos.Status;
import org.apache.hadoop.hdfs.protocolPB.PBHelperClient;
import org.apache.hadoop.hdfs.security.token.block.BlockTokenIdentifier;
import org.apache.hadoop.hdfs.server.balancer.KeyManager;
import org.apache.hadoop.hdfs.server.balancer.NameNodeConnector;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.token.Token;

/** Asks a DataNode to fetch a block. */
final class BlockTransfer {
  private static final int CONNECT_MILLIS = 20_000;

  /** A DataNode that is copying says so every 30 seconds. */
  private static final int SILENCE_MILLIS = 120_000;

  private final KeyManager keys;
  private final SaslDataTransferClient sasl;
  private final boolean usesHostNames;

  BlockTransfer(Configuration conf, NameNodeConnector nameNode) {
    keys = nameNode.getKeyManager();
    sasl =
        new SaslDataTransferClient(
            conf,
            DataTransferSaslUtil.getSaslPropertiesResolver(conf),
            TrustedChannelResolver.getInstance(conf),
            nameNode.getFallbackToSimpleAuth());
    usesHostNames = conf.getBoolean("dfs.client.use.datanode.hostname", false);
  }

  /** Tries each source in turn: the NameNode lists a dead one for ten minutes. */
  void run(Replacement replacement) throws IOException {
    String node = "the DataNode on " + replacement.target.getHostName();
    String refusal = "";
    for (DatanodeInfo source : replacement.sources()) {
      BlockOpResponseProto reply;
      try {
        reply = ask(replacement, source);
      } catch (IOException e) {
        throw new IOException(node + " does not answer: " + e, e);
      }
      refusal = reply.getMessage();
      if (reply.getStatus() == Status.SUCCESS
          || refusal.contains("ReplicaAlreadyExistsException")) {
        return;
      }
    }
    throw new IOException(node + " could not fetch a block: " + refusal);
  }

  private BlockOpResponseProto ask(Replacement replacement, DatanodeInfo source)
      throws IOException {
    ExtendedBlock block = replacement.block.getBlock();
    Token<BlockTokenIdentifier> token =
        keys.getAccessToken(block, new StorageType[] {replacement.storage}, new String[0]);
    try (Socket socket = new Socket()) {
      socket.connect(
          NetUtils.createSocketAddr(replacement.target.getXferAddr(usesHostNames)), CONNECT_MILLIS);
      socket.setSoTimeout(SILENCE_MILLIS);
      IOStreamPair streams =
          sasl.socketSend(
              socket,
              socket.getOutputStream(),
              socket.getInputStream(),
              keys,
              token,
              replacement.target);
      new Sender(new DataOutputStream(new BufferedOutputStream(streams.out)))
          .replaceBlock(
              block, replacement.storage, token, replacement.old.getDatanodeUuid(), source, null);
      BufferedInputStream in = new BufferedInputStream(streams.in);
      BlockOpResponseProto reply;
      do {
        reply = BlockOpResponseProto.parseFrom(PBHelperClient.vintPrefixed(in));
      } while (reply.getStatus() == Status.IN_PROGRESS);
      return reply;
    }
  }
}
