package io.github.cudamaven.core.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonParseException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.base.Log;
import io.github.cudamaven.core.base.Observations;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.inputs.Dependencies;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/**
 * Results by content, shared by every build of this user. An entry is a zip file in a folder named
 * by the step's key: it appears by rename, and is checked as it is read.
 */
public final class ObjectCache {
  private static final int MAX_TRIED = 32;
  private static final int MAX_LEDGER = 500;

  /** The first member of an entry. The outputs follow in order. */
  public record Entry(
      String fingerprint,
      Dependencies dependencies,
      List<String> outputs,
      String messages,
      double seconds) {}

  private final Path root;
  private final long limit;
  private final Log log;
  private final AtomicLong added = new AtomicLong();
  private final AtomicBoolean warned = new AtomicBoolean();

  public ObjectCache(Path cache, long limit, Log log) {
    this.root = folder(cache);
    this.limit = limit;
    this.log = log;
  }

  static Path folder(Path cache) {
    return cache.resolve("objects");
  }

  /** Unpacks the entry whose dependencies are as they were, if there is one and it is whole. */
  public Optional<Entry> restore(
      String key, List<Path> outputs, Predicate<Entry> fits, Supplier<List<String>> outputHashes) {
    for (Path file :
        newestFirst(
                Disk.children(root.resolve(key)).stream()
                    .filter(each -> Disk.name(each).endsWith(".zip"))
                    .toList())
            .stream()
            .limit(MAX_TRIED)
            .toList()) {
      try (ZipInputStream zip =
          new ZipInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
        Entry entry = Json.parse(new String(next(zip).readAllBytes(), UTF_8), Entry.class);
        if (!fits.test(entry)) {
          continue;
        }
        for (Path output : outputs) {
          Disk.replace(output, temporary -> Files.copy(next(zip), temporary));
        }
        if (!outputHashes.get().equals(entry.outputs())) {
          throw new ZipException("wrong hash");
        }
        file.toFile().setLastModified(System.currentTimeMillis());
        return Optional.of(entry);
      } catch (IOException
          | UncheckedIOException
          | IllegalArgumentException
          | JsonParseException e) {
        // A full disk, or an output that cannot be written, is not the entry's fault.
        if (e instanceof UncheckedIOException failed
            && !(failed.getCause() instanceof ZipException
                || failed.getCause() instanceof EOFException)) {
          throw failed;
        }
        log.debug("Dropping the cache entry " + file + ": " + e);
        file.toFile().delete();
      }
    }
    return Optional.empty();
  }

  private static InputStream next(ZipInputStream zip) throws IOException {
    if (zip.getNextEntry() == null) {
      throw new ZipException("cut short");
    }
    return zip;
  }

  /** A cache that cannot be written costs time, and must not fail the build. */
  public void store(String key, Entry entry, List<Path> outputs) {
    try {
      Path file = root.resolve(key).resolve(entry.fingerprint().substring(0, 32) + ".zip");
      Disk.replace(
          file,
          temporary -> {
            try (ZipOutputStream zip =
                new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(temporary)))) {
              zip.setLevel(Deflater.BEST_SPEED);
              zip.putNextEntry(new ZipEntry("entry.json"));
              zip.write(Json.compact(entry).getBytes(UTF_8));
              for (int i = 0; i < outputs.size(); i++) {
                zip.putNextEntry(new ZipEntry("output" + i));
                Files.copy(outputs.get(i), zip);
              }
            }
          });
      added.addAndGet(file.toFile().length());
    } catch (UncheckedIOException e) {
      if (!warned.getAndSet(true)) {
        log.warn(
            String.format(
                "Results are not cached: %s. Free some space, make it writable, or set %s.",
                e.getMessage(), Option.CACHE_DIRECTORY));
      }
    }
  }

  /**
   * Removes the least recently used entries once the limit is passed. A ledger, to which each build
   * appends, spares most builds a walk of the whole cache.
   */
  public void trim() {
    if (added.get() == 0) {
      return;
    }
    Path ledger = root.resolve("sizes");
    try {
      boolean known = Disk.exists(ledger);
      Files.writeString(
          ledger, added.getAndSet(0) + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      List<String> sizes = Disk.read(ledger).lines().toList();
      if (!known
          || sizes.size() > MAX_LEDGER
          || !sizes.stream().allMatch(size -> size.matches("\\d{1,15}"))
          || sizes.stream().mapToLong(Long::parseLong).sum() > limit) {
        Disk.write(ledger, evict(ledger) + "\n");
      }
    } catch (IOException | UncheckedIOException e) {
      Observations.miss("the cache");
      log.warn("The cache was not trimmed: " + e.getMessage());
    }
  }

  /**
   * Leaves a tenth of the limit free, so that the next build need not do this again. Returns the
   * size that is left.
   */
  private long evict(Path ledger) {
    long total = 0;
    long kept = 0;
    for (Path file :
        newestFirst(Disk.files(root).stream().filter(each -> !each.equals(ledger)).toList())) {
      total += file.toFile().length();
      if (total > limit - limit / 10) {
        file.toFile().delete();
        Disk.parent(file).toFile().delete();
      } else {
        kept = total;
      }
    }
    return kept;
  }

  private static List<Path> newestFirst(List<Path> files) {
    // Other builds touch entries meanwhile, so each time is read once.
    return files.stream()
        .map(file -> Map.entry(file, -file.toFile().lastModified()))
        .sorted(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey)
        .toList();
  }
}
