package io.github.cudamaven.core.archive;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Spelling;
import io.github.cudamaven.loader.format.Version;
import java.util.Locale;
import java.util.Optional;

/** The manifest of one release, redistrib_X.Y.Z.json. */
public final class Redistrib {
  private static final String PATH = "(\\w[\\w.+-]*/)*\\w[\\w.+-]*\\.(tar\\.xz|zip)";

  public final Version version;
  private final String url;
  private final JsonObject components;

  Redistrib(Version version, String url, String text) {
    this.version = version;
    this.url = url;
    try {
      components = JsonParser.parseString(text).getAsJsonObject();
    } catch (JsonParseException | IllegalStateException e) {
      throw damaged("it is no JSON object, and may be a proxy's or a login page");
    }
  }

  /** {@code platform} is NVIDIA's name, such as linux-sbsa. */
  public Optional<RemoteArchive> find(String component, String platform) {
    if (!(components.get(component) instanceof JsonObject platforms
        && platforms.get(platform) instanceof JsonObject archive)) {
      return Optional.empty();
    }
    String path = field(archive, component, "relative_path", PATH);
    String hash = field(archive, component, "sha256", "\\p{XDigit}{64}").toLowerCase(Locale.ROOT);
    long size = Long.parseLong(field(archive, component, "size", "\\d{1,12}"));
    return Optional.of(new RemoteArchive(path, hash, size));
  }

  private String field(JsonObject archive, String component, String name, String form) {
    JsonElement value = archive.get(name);
    if (value == null || !value.isJsonPrimitive() || !value.getAsString().matches(form)) {
      throw damaged("the " + name + " of " + component + " is " + value);
    }
    return value.getAsString();
  }

  private CudaException damaged(String why) {
    return CudaException.of(
        "%s is not a manifest of NVIDIA's archives: %s. Check %s, and the proxy in %s.",
        url, why, Option.ARCHIVE_URL, Spelling.Term.SETTINGS_FILE);
  }
}
