-- The id of a waiting request, or minus the id of a batch item. Hold and PlaceInLine describe the two tables' columns.
ALTER TABLE lock_holds RENAME COLUMN seat TO waiter_id;
ALTER TABLE lock_waiters RENAME COLUMN seat TO waiter_id;
