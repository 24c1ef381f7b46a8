package dev.headpond.store;

/**
 * A key's value at one version.
 *
 * @param version at least 0 and below 2^53; a later write of a key has a higher one
 * @param json any JSON value, in UTF-8; nobody may change the array
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are passed on, never compared.
public record Row(String key, long version, byte[] json) {}
