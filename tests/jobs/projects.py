from tests.helpers import configure, load_sample

JOB = "[jobs.daily]\ninbox = 'inbox'\nsettle_seconds = 0\n"
LURID = "They do not want you to know this. No newspaper dares to print it. Share this before it gets deleted!"


def trained(project, settings=JOB, experts=None, **options):
    """A test that looks at no score is quicker with one expert."""
    truth = load_sample(project, **options)
    project.train(settings={"experts": experts} if experts else None)
    return configure(project, settings), truth
