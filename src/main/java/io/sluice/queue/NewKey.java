package io.sluice.queue;

/**
 * The {@code itemKey} of an item that is being uploaded. Keys sort by their {@link KeyHash}, and then by position.
 *
 * @param values the digest of the item's {@link ComparedFields}, if the upload skips duplicates
 */
public record NewKey(int bucket, long rest, int position, long values) implements Comparable<NewKey> {
    public NewKey(KeyHash hash, int position, long values) {
        this(hash.bucket(), hash.rest(), position, values);
    }

    boolean isSameKeyAs(NewKey other) {
        return bucket == other.bucket && rest == other.rest;
    }

    @Override
    public int compareTo(NewKey other) {
        if (bucket != other.bucket) {
            return Integer.compare(bucket, other.bucket);
        }
        return rest != other.rest ? Long.compare(rest, other.rest) : Integer.compare(position, other.position);
    }
}
