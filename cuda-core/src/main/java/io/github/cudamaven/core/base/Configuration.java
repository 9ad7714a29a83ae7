package io.github.cudamaven.core.base;

import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The options of one goal, or of one library, as the user wrote them. A build tool fills it with
 * plain values; the getters tidy them up and apply the defaults.
 */
public final class Configuration {
  private final Map<Option, Object> values = new EnumMap<>(Option.class);

  /** Takes a text or a boolean, a list of texts or of configurations, or a map of texts. */
  public Configuration set(Option option, @Nullable Object value) {
    values.compute(option, (key, old) -> value);
    return this;
  }

  Map<Option, Object> values() {
    return values;
  }

  /** Null if it is unset or blank, and has no default. */
  public @Nullable String optional(Option option) {
    String text = Objects.toString(values.get(option), "");
    return UserInput.optional(text.isBlank() ? option.byDefault() : text);
  }

  public String text(Option option) {
    return text(option, "");
  }

  public String text(Option option, String byDefault) {
    return Objects.toString(optional(option), byDefault);
  }

  public boolean isOn(Option option) {
    return switch (text(option, "false").toLowerCase(Locale.ROOT)) {
      case "true", "yes", "y", "on", "1" -> true;
      case "false", "no", "n", "off", "0" -> false;
      default -> throw option.invalid(text(option), "Give true or false.");
    };
  }

  public <E extends Enum<E>> E choice(Option option, Class<E> type) {
    return UserInput.choice(type, text(option), option);
  }

  /** The items of a list, as they were given. */
  public List<String> texts(Option option) {
    return list(option, String.class);
  }

  public List<String> words(Option option) {
    return UserInput.words(texts(option));
  }

  public List<String> paths(Option option) {
    return UserInput.paths(texts(option));
  }

  /** Paths that start at a folder. */
  public List<String> paths(Option option, Path folder) {
    return UserInput.paths(texts(option), folder);
  }

  /** Arguments for a compiler or linker. */
  public List<String> arguments(Option option) {
    return UserInput.options(texts(option));
  }

  public List<Configuration> children(Option option) {
    return list(option, Configuration.class);
  }

  /** {@code forEmpty} is the value of a name that is given without one. */
  public Map<String, String> map(Option option, String forEmpty) {
    Map<String, String> result = new TreeMap<>();
    if (values.get(option) instanceof Map<?, ?> map) {
      map.forEach(
          (name, value) ->
              result.put(
                  name.toString(),
                  value instanceof String text && !text.isBlank() ? text : forEmpty));
    }
    return result;
  }

  private <T> List<T> list(Option option, Class<T> type) {
    Object value = values.get(option);
    Stream<?> items = value instanceof List<?> list ? list.stream() : Stream.of(value);
    return items.filter(Objects::nonNull).map(type::cast).toList();
  }
}
