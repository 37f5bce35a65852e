import asyncio

from webstack_common.lane import Lane


async def queue(lane, *requests):
    tasks = [asyncio.create_task(lane.take(*request)) for request in requests]
    await asyncio.sleep(0)
    return tasks


async def test_a_job_that_needs_every_share_is_not_passed():
    lane = Lane(2)
    await lane.take(1)
    large, small = await queue(lane, (2,), (1,))
    assert (lane.waiting, lane.try_take(1)) == (2, False)
    lane.give_back(1)
    await large
    assert lane.waiting == 1
    lane.give_back(2)
    await small


async def test_a_job_that_yields_lets_a_later_one_go_first():
    lane = Lane(1)
    await lane.take(1)
    yielding, later = await queue(lane, (1, 60), (1, 0))
    lane.give_back(1)
    await asyncio.wait_for(later, 10)
    assert not yielding.done()
    yielding.cancel()


async def test_no_share_is_lost_when_a_job_leaves_before_or_just_after_its_turn_comes():
    lane = Lane(2)
    await lane.take(1)
    large, small = await queue(lane, (2,), (1,))
    large.cancel()
    await asyncio.wait_for(small, 10)
    (late,) = await queue(lane, (1,))
    lane.give_back(2)
    late.cancel()
    await asyncio.wait([late])
    assert (lane.free, lane.waiting) == (2, 0)
