"""What a link to the app shows: its runs, views, controls and question. For the pages and the site alike."""
