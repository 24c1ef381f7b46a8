package dev.headpond.internal.read;

import dev.headpond.internal.link.RedisKey;

/**
 * One key, in each of its forms.
 *
 * @param text its canonical text, which is what a store sees
 * @param local what L1 files it under
 */
public record Key<K>(K user, String text, RedisKey redis, Object local) {}
