package io.sluice.access;

/**
 * Places a path in an {@link Area}. Paths are compared as they were sent, which is also how Spring MVC splits them into
 * segments. So another spelling of a path can only fall to {@link Area#ELSEWHERE}, never into a laxer area.
 */
final class Areas {
    private final Root[] roots;

    /** A path, and with {@code deep} everything under it. */
    private record Root(String path, boolean deep, Area area) {
        boolean covers(String other) {
            return other.startsWith(path)
                    && (other.length() == path.length() || (deep && other.charAt(path.length()) == '/'));
        }
    }

    Areas(String actuator) {
        roots = new Root[] {
            new Root("/locks", true, Area.LOCKS),
            new Root("/batches", true, Area.BATCHES),
            new Root("/pools", true, Area.POOLS),
            new Root("/", false, Area.PUBLIC),
            new Root("/console", true, Area.PUBLIC),
            new Root("/v3/api-docs", true, Area.PUBLIC),
            new Root("/v3/api-docs.yaml", false, Area.PUBLIC),
            new Root("/swagger-ui", true, Area.PUBLIC),
            new Root("/swagger-ui.html", false, Area.PUBLIC),
            new Root(actuator + "/health", true, Area.PUBLIC),
            new Root(actuator + "/prometheus", false, Area.METRICS),
            new Root(actuator + "/metrics", true, Area.METRICS),
            new Root(actuator + "/info", false, Area.INFO),
            new Root(actuator, false, Area.INFO)
        };
    }

    Area of(String path) {
        for (Root root : roots) {
            if (root.covers(path)) {
                return root.area();
            }
        }
        return Area.ELSEWHERE;
    }
}
