package io.github.cudamaven.plugin;

import io.github.cudamaven.core.process.Downloads;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.LongConsumer;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.spi.connector.transport.GetTask;
import org.eclipse.aether.spi.connector.transport.TransportListener;
import org.eclipse.aether.spi.connector.transport.Transporter;
import org.eclipse.aether.spi.connector.transport.TransporterProvider;
import org.eclipse.aether.transfer.TransferCancelledException;
import org.jspecify.annotations.Nullable;

/**
 * Downloads through Maven's own transport, so the proxies of settings.xml apply, and the
 * credentials of its server {@code cuda-archives}. Its mirrors do not: they serve Maven's layout.
 */
record MavenDownloads(TransporterProvider transporters, RepositorySystemSession session)
    implements Downloads {
  @Override
  public boolean fetch(URI folder, String path, Path file, LongConsumer progress)
      throws IOException {
    RemoteRepository plain =
        new RemoteRepository.Builder(MavenSpelling.ARCHIVE_SERVER, "default", folder.toString())
            .build();
    RemoteRepository repository =
        new RemoteRepository.Builder(plain)
            .setProxy(session.getProxySelector().getProxy(plain))
            .setAuthentication(session.getAuthenticationSelector().getAuthentication(plain))
            .build();
    Listener listener = new Listener(progress);
    try (Transporter transporter = transporters.newTransporter(session, repository)) {
      try {
        transporter.get(
            new GetTask(URI.create(path)).setDataFile(file.toFile()).setListener(listener));
        return true;
      } catch (Exception e) {
        if (transporter.classify(e) == Transporter.ERROR_NOT_FOUND) {
          return false;
        }
        throw e;
      }
    } catch (Exception e) {
      if (listener.stop != null) {
        throw listener.stop;
      }
      Throwable root = e;
      while (root.getCause() != null) {
        root = root.getCause();
      }
      throw new IOException(root == e ? e.getMessage() : e.getMessage() + ": " + root, e);
    }
  }

  private static final class Listener extends TransportListener {
    private final LongConsumer progress;
    private long bytes;
    private @Nullable RuntimeException stop;

    Listener(LongConsumer progress) {
      this.progress = progress;
    }

    @Override
    public void transportStarted(long offset, long length) {
      bytes = offset;
    }

    @Override
    public void transportProgressed(ByteBuffer data) throws TransferCancelledException {
      bytes += data.remaining();
      try {
        progress.accept(bytes);
      } catch (RuntimeException e) {
        stop = e;
        throw new TransferCancelledException(e.getMessage(), e);
      }
    }
  }
}
