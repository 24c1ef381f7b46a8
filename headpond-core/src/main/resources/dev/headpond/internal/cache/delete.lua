-- Deletes a key, which a full Redis allows.

for op, key in ipairs(KEYS) do
  results[op] = redis.call('DEL', key)
end
return results
