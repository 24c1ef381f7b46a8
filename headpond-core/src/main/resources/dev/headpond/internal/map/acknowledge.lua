-- Records that the database has a key at a version, or a higher one. It never writes a value: that could restore an
-- old one. It runs when Redis is full, since it is what lets memory be freed.
--   keys    the entry, its marker, its dirty set
--   args    the version; how long a clean entry lives in ms
--   result  1

local buckets, clean = readBuckets(3), {}
for op = 1, #KEYS / 3 do
  local key, markerKey, dirtyKey = KEYS[3 * op - 2], KEYS[3 * op - 1], KEYS[3 * op]
  local version, life = tonumber(ARGV[2 * op + 1]), ARGV[2 * op + 2]
  local stored = head(key)
  local timeline, held = string.match(stored, '^1[VN](........)(' .. string.rep('%d', 16) .. ')')
  held = tonumber(held)
  local settled = true
  if held == version and timeline == TIMELINE then
    redis.call('PEXPIRE', key, life)
  elseif held and held > version then
    settled = false
    readEvenIfFull(markerKey)
    redis.call('ZADD', dirtyKey, 'XX', 'GT', string.format('%d', version + 1), key)
  elseif string.match(stored, '^[2-9]%u') then
    settled = false
  else
    -- Older than the database, from another timeline, a lease whose load may have read too early, or gone.
    redis.call('DEL', key)
    settled = (tonumber(redis.call('ZSCORE', dirtyKey, key)) or 0) <= version
  end
  if settled then
    local keys = clean[dirtyKey] or {}
    keys[#keys + 1] = key
    clean[dirtyKey] = keys
  end
  -- A version from a deposed master may be ahead of this one's, and later writes must beat it.
  local bucket = buckets[markerKey]
  if version > bucket.last and (bucket.open or bucket.hold) then
    bucket.last = version
    readEvenIfFull(markerKey)
    redis.call('SET', markerKey, markerText(version, bucket.hold))
  end
  results[op] = 1
end
for dirtyKey, keys in pairs(clean) do
  redis.call('ZREM', dirtyKey, unpack(keys))
end
return results
