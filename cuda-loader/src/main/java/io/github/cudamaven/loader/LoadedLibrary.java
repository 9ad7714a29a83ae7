package io.github.cudamaven.loader;

import io.github.cudamaven.loader.format.NativesManifest;
import java.nio.file.Path;

/** What {@link CudaLoader#load} chose, and why. */
public final class LoadedLibrary {
  private final String name;
  private final NativesManifest manifest;
  private final Path path;
  private final String reason;

  LoadedLibrary(String name, NativesManifest manifest, Path path, String reason) {
    this.name = name;
    this.manifest = manifest;
    this.path = path;
    this.reason = reason;
  }

  /** Returns the name that was asked for. */
  public String name() {
    return name;
  }

  /** Returns the variant, such as {@code cuda13} or {@code cpu}. */
  public String variant() {
    return manifest.variant().flavor();
  }

  /** Returns the natives jar's classifier, such as {@code linux-x86_64-cuda13}. */
  public String classifier() {
    return manifest.classifier();
  }

  /** Returns whether this is a CUDA variant. */
  public boolean isCuda() {
    return !manifest.variant().isCpu();
  }

  /** Returns the extracted file. */
  public Path path() {
    return path;
  }

  /** Returns why this variant was taken. The wording may change. */
  public String reason() {
    return reason;
  }

  @Override
  public String toString() {
    return name + " " + classifier() + " (" + reason + ")";
  }
}
