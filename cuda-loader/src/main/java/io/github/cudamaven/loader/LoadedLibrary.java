package io.github.cudamaven.loader;

import java.io.File;
import java.nio.file.Path;

/** What {@link CudaLoader#load} chose, and why. */
public final class LoadedLibrary {
  private final String name;
  private final String variant;
  private final String classifier;
  private final File file;
  private final String reason;

  LoadedLibrary(String name, String variant, String classifier, File file, String reason) {
    this.name = name;
    this.variant = variant;
    this.classifier = classifier;
    this.file = file;
    this.reason = reason;
  }

  /** Returns the name that was asked for. */
  public String name() {
    return name;
  }

  /** Returns the variant, such as {@code cuda13} or {@code cpu}. */
  public String variant() {
    return variant.substring(variant.lastIndexOf('-') + 1);
  }

  /** Returns the natives jar's classifier, such as {@code linux-x86_64-cuda13}. */
  public String classifier() {
    return classifier;
  }

  /** Returns whether this is a CUDA variant. */
  public boolean isCuda() {
    return !variant().equals("cpu");
  }

  /** Returns the extracted file. The variant's other files lie around it as they do in the jar. */
  public Path path() {
    return file.toPath();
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
