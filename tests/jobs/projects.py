from tests.helpers import configure, load_sample

JOB = "[jobs.daily]\ninbox = 'inbox'\nsettle_seconds = 0\n"
LURID = "They do not want you to know this. No newspaper dares to print it. Share this before it gets deleted!"


def trained(project, settings=JOB, **options):
    truth = load_sample(project, **options)
    project.train()
    return configure(project, settings), truth
