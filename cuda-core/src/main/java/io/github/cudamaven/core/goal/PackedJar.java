package io.github.cudamaven.core.goal;

import io.github.cudamaven.loader.format.NativesManifest;
import java.nio.file.Path;

/** A natives jar that passed its audit, with a line about it for the log. */
public record PackedJar(Path jar, NativesManifest manifest, String summary) {}
