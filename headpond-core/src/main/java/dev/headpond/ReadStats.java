package dev.headpond;

/**
 * What one node's reads of a structure were answered from, in keys, since it was built.
 *
 * @param localHits answered from process memory
 * @param redisHits answered from Redis
 * @param loads read from the database by this node, failed attempts included
 * @param sharedLoads answered by a load that another caller on this node was making
 */
public record ReadStats(long localHits, long redisHits, long loads, long sharedLoads) {}
